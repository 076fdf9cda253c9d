// programs/verbs.ts explains the patterns.
import type { Verbs } from "../programs/verbs.ts";

export const CONTAINER_OPTIONS = `-evpwuhlm= --env= --env-file= --volume= --mount= --publish= --workdir= --user= --name= --network= --net=
  --entrypoint= --platform= --label= --memory= --cpus= --restart= --pid= --cap-add= --hostname= --add-host= --gpus= --privileged`;

export const CONTAINERS: Record<string, Verbs> = {
  "docker podman nerdctl crictl docker-compose podman-compose": {
    options: "-Hp= --context= --host= --file= --project-name= --profile= --env-file=",
    rows: [
      ["run|exec", "medium", "Runs a command in a container"],
      ["...down -v|--volumes|--rmi*", "high", "Deletes containers with their stored data"],
      ["volume rm|remove|prune", "high", "Deletes containers' stored data"],
      ["system|image|container|network|builder|buildx prune|reset", "high", "Deletes all unused {0} data"],
      ["rm|rmi|kill", "high", "Deletes or kills containers or images"],
      [
        "container|image|network|compose|service|stack|secret|config|swarm|node|machine|plugin|pod rm|remove|kill|leave|deploy|update|scale|rollback|reset",
        "high",
        "Runs {0} {1}, which removes or replaces what is running",
      ],
      [
        "swarm|service|secret|plugin init|join|create|install",
        "high",
        "Changes what Docker runs for the whole computer",
      ],
      ["container stop|restart ...\\$*", "high", "Stops containers that it does not name"],
      ["stop|restart ...\\$*", "high", "Stops containers that it does not name"],
      ["push", "high", "Publishes the image {1}"],
      ["image|compose|manifest push", "high", "Publishes an image"],
      ["build|buildx --push", "high", "Publishes an image"],
      ["login", "high", "Stores a registry's credentials"],
      ["ps|images|logs|inspect|stats|version|info", "medium", "Looks at containers"],
    ],
  },
  "kubectl oc k": {
    options: "-nflocL= --namespace= --context= --kubeconfig= --cluster= --filename= --selector= --output=",
    rows: [
      ["--dry-run|--dry-run=client|--dry-run=server", "medium", "Shows what would change in the cluster"],
      ["delete --all|-A|--all-namespaces", "critical", "Deletes everything of a kind from the cluster"],
      ["delete", "high", "Deletes {1} {2} from the cluster"],
      ["get secrets?|secrets?[/,]*", "high", "Reads the cluster's secrets"],
      ["config view --raw|--flatten", "high", "Prints the secrets that open the cluster"],
      ["auth reconcile", "high", "Changes the cluster"],
      ["rollout status|history", "medium", "Looks at the cluster"],
      [
        "apply|create|replace|patch|edit|scale|autoscale|rollout|set|drain|cordon|uncordon|taint|label|annotate|expose|run|cp|debug|certificate|new-*|start-build",
        "high",
        "Changes the cluster",
      ],
      ["config set*|delete*|use*|unset|rename*", "high", "Changes which cluster later commands reach"],
      ["get|describe|logs|top|explain|auth|version|diff|events", "medium", "Looks at the cluster"],
    ],
  },
  "helm helmfile flux argocd istioctl skaffold": {
    options: "-nf= --namespace= --kube-context=",
    rows: [
      ["--dry-run*", "medium", "Shows what would change in the cluster"],
      [
        "install|upgrade|uninstall|un|delete|del|rollback|push|apply|sync|destroy|deploy|bootstrap|suspend|resume|reconcile",
        "high",
        "Changes the cluster",
      ],
      ["registry login", "high", "Stores a registry's credentials"],
      ["secrets decrypt|view", "high", "Prints the cluster's secrets"],
      ["app sync|delete|create|rollback", "high", "Changes the cluster"],
    ],
  },
  kubeadm: {
    rows: [
      ["reset|init|join", "high", "Changes the cluster"],
      ["upgrade apply|node", "high", "Changes the cluster"],
    ],
  },
  "skopeo crane oras regctl buildah": {
    rows: [["copy|cp|sync|push|delete|tag", "high", "Changes the images in a registry"]],
  },
  "kind minikube k3d vagrant colima multipass virsh": {
    rows: [["...delete|destroy|undefine|purge", "high", "Deletes a local cluster or virtual machine"]],
  },
};
