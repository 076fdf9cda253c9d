// programs/verbs.ts explains the patterns.
import type { Row, Verbs } from "../programs/verbs.ts";

const DRY_RUN: Row = ["--dry-?run|--help", "medium", "Shows what it would do"];
const DELETING =
  "(batch-)?(delete|destroy|terminate|remove|rm|purge|deregister|revoke|drop|teardown|down|reset|wipe)(-*)?";
const CHANGING = `(create|update|put|set|unset|add|deploy|publish|apply|modify|attach|detach|start|stop|restart|reboot|run|invoke|send|scale|resize|import|restore|upload|enable|disable|authorize|associate|change|execute|rollback|promote|cancel|push|up|patch|submit|tag|release|redeploy|rotate|ssh|schedule|register|deallocate|failover|swap|regenerate|renew|reimage|suspend|resume|upgrade|migrate|move|rename|replace|grant|disassociate)(-*)?`;

const AWS_READING =
  "(batch-|admin-)?(describe|list|get|head|search|lookup|filter|validate|check|estimate|simulate|preview|test|select|generate|download|verify|query|scan|detect)-.+";

const HOSTED: Row[] = [
  DRY_RUN,
  [`...(*:)?${DELETING}(:*)?`, "high", "Deletes something in a remote service"],
  ["...print-*token|get-access-token|get-credentials|token", "high", "Prints a secret that opens a remote service"],
  ["...secrets?|keys ...access|show|list|get|reveal|download", "high", "Reads secrets from a remote service"],
  ["...list|ls|describe|show|logs|status", "medium", "Looks at a remote service"],
  [`...(*:)?${CHANGING}`, "high", "Changes something in a remote service"],
];

export const CLOUD: Record<string, Verbs> = {
  aws: {
    options: "--profile= --region= --output= --query= --endpoint-url=",
    rows: [
      DRY_RUN,
      ["s3 rb --force", "critical", "Deletes a whole bucket with all that it holds"],
      ["s3 rm --recursive", "critical", "Deletes everything below {2}"],
      ["s3 rm|rb|mb|mv", "high", "Changes what is stored in S3"],
      ["s3 cp|sync * ...s3://*", "high", "Uploads to S3"],
      ["s3 sync --delete", "high", "Deletes files that the source lacks"],
      [
        "* get-secret-value|get-session-token|get-login*|assume-role|export-credentials|get-authorization-token|decrypt",
        "high",
        "Prints secrets from AWS",
      ],
      ["ssm --with-decryption", "high", "Prints secrets from AWS"],
      ["configure get *secret*|*token*", "high", "Prints secrets from AWS"],
      [`* ${DELETING}`, "high", "Deletes something in AWS: {0} {1}"],
      [`* ${CHANGING}`, "high", "Changes something in AWS: {0} {1}"],
      [`(?!configure$|sso$|s3$|help$)* (?!${AWS_READING}$)*-*`, "high", "May change something in AWS: {0} {1}"],
    ],
  },
  gcloud: {
    options: "--project= --region= --zone= --format=",
    rows: [
      ["projects delete", "critical", "Deletes a whole cloud project"],
      ["storage cp|rsync|mv * ...gs://*", "high", "Uploads to cloud storage"],
      ...HOSTED,
    ],
  },
  az: { rows: [["group delete", "critical", "Deletes a resource group with all that it holds"], ...HOSTED] },
  [`doctl heroku fly flyctl railway render firebase wrangler netlify eksctl oci hcloud linode-cli scw amplify eb sam cdk
    serverless sls sst stripe bq pscale neonctl turso eas kamal cap nomad consul etcdctl rabbitmqctl`]: {
    rows: [
      ["dev|emulators:*|local|synth|build", "medium", "Runs the project locally"],
      ["maintenance:on|ps:*", "high", "Changes something in a remote service"],
      ["config|config:get", "high", "Prints an app's secrets"],
      ...HOSTED,
    ],
  },
  "surge fastlane": { rows: [["...deliver|pilot|supply|release|beta|*.surge.sh", "high", "Publishes the project"]] },
  "tailscale zrok": {
    rows: [
      ["funnel|share !--help", "high", "Opens this computer to the internet"],
      ["down|logout", "high", "Changes the network's settings"],
    ],
  },
  supabase: { rows: [["start|stop|status|gen", "medium", "Works with the local Supabase"], ...HOSTED] },
  vercel: {
    rows: [
      ["dev|build|whoami|inspect|link|--version", "medium", "Runs vercel {0}"],
      ["--version", "medium", "Prints a version"],
      ...HOSTED,
      ["", "high", "Deploys to Vercel"],
    ],
  },
  "gsutil s3cmd rclone mc azcopy": {
    rows: [
      DRY_RUN,
      ["rm|rb|del|delete|purge|sync|move|mv|put|setacl|mirror", "high", "Changes or deletes what is in remote storage"],
      ["acl|iam set|ch", "high", "Changes who may use remote storage"],
      ["cp|copy|rsync * ...*:*", "high", "Uploads to remote storage"],
    ],
  },
  "terraform tofu terragrunt pulumi": {
    rows: [
      ["...destroy -auto-approve|--auto-approve|--yes|-y", "critical", "Destroys the infrastructure, without asking"],
      ["...destroy", "high", "Destroys the infrastructure"],
      ["...apply|up|import|taint|untaint|force-unlock", "high", "Changes the infrastructure"],
      ["output *password*|*secret*|*token*|*_key", "high", "Prints a secret of the infrastructure"],
      ["--show-secrets", "high", "Prints the secrets of the infrastructure"],
      ["state|workspace|stack rm|mv|push|delete|replace-provider", "high", "Changes the record of the infrastructure"],
    ],
  },
  "salt salt-ssh": {
    rows: [
      ["* test.*|grains.*|status.*", "medium", "Looks at other computers"],
      ["* *", "high", "Changes other computers"],
    ],
  },
  wsl: { rows: [["--unregister", "high", "Deletes a Linux system with all its files"]] },
  "ansible ansible-playbook": {
    rows: [
      ["--check|--syntax-check|--list-*|--version", "medium", "Checks a playbook"],
      ["", "high", "Changes other computers"],
    ],
  },
  "gh glab": {
    options: "-R= --repo=",
    rows: [
      ["repo delete", "critical", "Deletes a remote repository"],
      ["auth token", "high", "Prints the secret that opens your account"],
      ["auth --show-token|-t", "high", "Prints the secret that opens your account"],
      ["api ...GET|get", "medium", "Reads from the forge's API"],
      ["api graphql ...*mutation*", "high", "Changes something through the forge's API"],
      ["api graphql", "medium", "Reads from the forge's API"],
      ["api -X*|--method*|-f|-F|--field*|--raw-field*|--input*", "high", "Changes something through the forge's API"],
      ["extension install|upgrade", "high", "Installs a program for every project"],
      ["search", "medium", "Searches the forge"],
      [
        "* create|merge|close|reopen|delete*|edit|comment|review|ready|set|add|remove|upload|run|rerun|cancel|archive|rename|transfer|fork|sync|enable|disable|lock|approve|logout|update*|unlock|pin|unpin|unarchive|revert|refresh|login",
        "high",
        "Changes something on the forge: {0} {1}",
      ],
    ],
  },
  "vault op bw pass gopass sops doppler security secret-tool": {
    rows: [
      ["...delete|destroy|put|write|rm|revoke|delete-*", "high", "Changes a store of secrets"],
      ["...get|read|show|export|decrypt|lookup|secrets|find-*-password|dump-keychain", "high", "Reads stored secrets"],
      ["-d|--decrypt", "high", "Reads stored secrets"],
    ],
  },
  "restic borg borgmatic kopia duplicity velero": {
    rows: [DRY_RUN, ["...forget|prune|delete|expire|remove*", "high", "Deletes backups"]],
  },
  "ngrok cloudflared lt localtunnel": {
    rows: [
      ["* list|info", "medium", "Lists tunnels"],
      ["!--version|--help", "high", "Opens this computer to the internet"],
    ],
  },
};
