// What a path's name says about it. All are matched without regard to case, as macOS and Windows do.
function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "i");
}

export const SECRET = anyOf(
  /(^|\/)\.env([.*_-][^/]*|rc)?$|\.env(\.(local|prod\w*|stag\w*|dev\w*))?$|(^|\/)\.(dev\.vars|flaskenv)$/,
  /\.(pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keytab|ovpn|tfstate(\.\d{1,20})?|tfvars(\.json)?|kubeconfig|secrets?|keychain(-db)?)$/,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519|\*)|ssh_host_\w{1,10}_key)[^/.]*$/,
  /(^|\/)[._](netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|boto|dockercfg|terraformrc)$/,
  /(^|\/)(\.(sentryclirc|authinfo|pg_service\.conf)|wp-config\.php|local\.settings\.json|key(store)?\.properties|rclone\.conf)$/,
  // With no ending, a name such as `api-key` is more often a folder of source.
  /(^|\/)((access|auth|api)[_-]?token|(api|private|secret)[_-]?key)\.(txt|json)$|(^|\/)deploy_key$/,
  /(^|\/)\.?vault[_-]?pass(word)?(\.txt)?$/,
  /(^|\/)(\.token|token\.(json|txt)|passwords?\.(txt|csv))$|[_-](key|credentials|secrets?)\.json$/,
  /(^|\/)\.?(credentials?|secrets?|kubeconfig)([._-](prod\w*|stag\w*|dev\w*|local))?(\.(json|ya?ml|toml|txt|ini|xml|csv|db|properties))?$/,
  /(^|\/)(service[-_]?account|client_secret|firebase-adminsdk)[^/]{0,80}\.json$/,
  /(^|\/)\.?secrets\/[^/]*(\/|\.(json|ya?ml|txt))?$(?<!\.(ts|js|py|go|rs|md))/,
  /(^|\/)\.?secrets\/[^/]{1,80}\/[^/]{1,80}\.(json|ya?ml|txt)$/,
  /(^|\/)\.(ssh|aws|gnupg|kube|azure|password-store|oci)(\/|$)/,
  /(^|\/)\.docker(\/config\.json)?$|\/\.config\/(gcloud|gh|hub|op|rclone|doctl|sops|github-copilot)(\/|$)/,
  /\/(oauth_creds|mcp-oauth-tokens|\.claude|credentials\.tfrc)\.json$|\/opencode\/(mcp-)?auth\.json$|\/\.copilot\/config\.json$/,
  // Where command-line tools keep what they were given at login.
  /\/\.[\w-]{1,30}\/([\w.-]{1,30}\/){0,2}((access[_-]?)?token|(auth|tokens?)\.(json|ya?ml|toml))$(?<!\/workflows\/\w{1,6}\.ya?ml)/,
  /\/\.(yarnrc\.yml|databrickscfg|wakatime\.cfg|msmtprc|smbcredentials|mylogin\.cnf|cloudflared)(\/|$)/,
  /\/\.(config\/)?(stripe|fly|netlify|railway|wrangler|configstore|glab-cli|hcloud|ngrok2?|snowsql|dbt|scw)\/(config|profiles|firebase|ngrok|cli)[^/]{0,20}$/,
  /\/\.m2\/settings\.xml$|\/\.gradle\/gradle\.properties$/,
  /(^|\/)\.(bash|zsh|sh|python|psql|mysql|node_repl)_history$/,
  /\/(Keychains|keyrings|\.mozilla|google-chrome|Google\/Chrome|\.config\/chromium)(\/|$)/,
  /\/(Login Data|logins\.json|cookies\.sqlite|key4\.db|wallet\.dat)$/,
  /^(\/private)?\/etc\/(g?shadow-?|sudoers|master\.passwd|ssl\/private)(\/|$)|^\/proc\/.{1,40}\/(environ|mem)$/,
  /^(\/var)?\/run\/secrets(\/|$)/,
);

/** The ending of a spare copy, which holds what the original does. */
export const COPY_ENDING = /(\.(bak|backup|old|orig|save|copy)|~)$/i;

/** Looks like a secret, and is made to be shared. */
export const NOT_SECRET =
  /\.(example|sample|template|dist|defaults|pub|d\.ts)$|(^|\/)(ca|cert|chain|fullchain|public)(?![\w-]{0,20}(key|priv))[\w-]{0,20}\.pem$|\/known_hosts$|\/\.(ssh|aws)\/config$/i;

/** An option whose file a program uses or makes, and does not show. */
export const USES_SECRET =
  /^--?(i|e|out|keyout|[\w-]{0,20}(key|cert|config|env-file|var-file|key-file|keyfile|exclude|ignore))(=|$)/;

/** Text that, in an agent's settings, stops our hooks from running. */
export const HOOKS_OFF = /disableAllHooks|allowManagedHooksOnly|COMPA_HOME/;

/** A variable, a key or a search term that names a secret. */
export const SECRET_WORD =
  /secret|token|passw|passphrase|credential|(api|access|private|signing).?key|_key$|^key$|_pat$|database_url|AKIA/i;

/** Files that decide what git, an agent or an editor will run. */
export const SETTINGS = anyOf(
  /(^|\/)\.git(\/|$)(?!(index\.lock|info\/exclude)$)|(^|\/)\.(husky|githooks|gitconfig|envrc)(\/|$)/,
  /(^|\/)\.(claude|codex|gemini|cursor|windsurf|kiro|opencode|copilot|vscode|idea|zed|agents?|devcontainer|compa)(\/|$)/,
  /(^|\/)(\.mcp\.json|opencode\.jsonc?|\.cursorrules)$|\.code-workspace$|(^|\/)\.github\/hooks(\/|$)/,
);

/** Where agents keep our hook entries, from the home folder. */
export const AGENT_FOLDERS = [
  ...[".claude", ".codex", ".copilot", ".cursor", ".gemini", ".kiro", ".jetbrains", ".codeium/windsurf"],
  ...[".config/opencode", ".config/zed", ".vscode"],
];

/** From one of those folders. The empty path is the folder itself. */
export const HOOK_FILE =
  /^(|(settings(\.local)?|hooks|acp|opencode|config|mcp)\.(jsonc?|toml)|(hooks|plugins|extensions|config)(\/(compa.*|hooks\.json))?|\*.*)$/i;
export const OUR_FILE =
  /\/(hooks|plugins|extensions)\/compa(\.\w+|\/|$)|\/node_modules\/code-compa(\/|$)|managed-settings\.json$/i;

/** Made by a build or an install, which can make it again. Matched from the workspace. */
export const DISPOSABLE = anyOf(
  /(^|\/)(node_modules|__pycache__|\.?venv|[^/]{0,80}\.egg-info|bower_components|Pods|DerivedData|htmlcov|\.terraform)(\/|$)/,
  /(^|\/)\.(next|nuxt|turbo|cache|parcel-cache|svelte-kit|output|expo|gradle|tox|nyc_output|vite|angular|\w{1,10}_cache)(\/|$)/,
  /^(?!(.*\/)?src\/)(.*\/)?(dist|build|_build|out|target|coverage|obj|vendor|\.?te?mp|logs|test-results|playwright-report|storybook-static)(\/|$)/,
  /\.(log|tmp|py[co]|o|class|orig|rej|bak|swp|tsbuildinfo|map|pid)$|~$|(^|\/)(\.DS_Store|\.eslintcache|\.coverage|Thumbs\.db)$/,
);

export const HARMLESS_DEVICE = /^\/dev\/(null|stdout|stderr|fd\/[12]|fd\/63)$/;
export const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop|k?mem)/;
export const VITAL_FILE =
  /^(\/private)?\/(etc\/(passwd|shadow|group|sudoers|fstab|ld\.so\.preload|pam\.d)|boot|proc\/sysrq-trigger)/;
export const SYSTEM_FOLDER =
  /^\/([^/]*|(usr|var|private)\/(bin|sbin|lib|lib64|local|share|etc|var)|(home|Users|mnt|Volumes|media)\/[^/]+|[a-z]\/(Windows|Users))$/i;
export const SYSTEM_PROGRAMS = /^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/;

/** Folders that a search for secrets does not enter: what they hold is not the person's. */
export const NOT_SEARCHED = new Set(["node_modules", ".git", ".venv", "venv", "__pycache__"]);
