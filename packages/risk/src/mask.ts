const MASK = "[hidden]";

const SECRET_NAME =
  "(?:secret|token|passw(?:or)?d|passphrase|pass|pwd|credentials?|auth|(?:api|access|private|secret|[_-])key)";
/** Stops at a substitution, so that a mask never hides something that runs. */
const VALUE = String.raw`(?:'[^'\n]{1,4096}'|"(?!\$)(?:[^"$\`\n]|\$(?![({])){1,4096}"|[^\s'"$\`;&|<>()][^\s'"\`;&|<>()]{0,4096}(?<!\$))`;

/** The first group of each is kept, and the rest of the match is hidden. */
const SECRETS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\s?)(?:[+-]?[A-Za-z0-9+/=]{16,}(?:\\n|\s){0,4}){1,400}/g,
  /(:\/\/[^\s/:@]{0,200}:)(?!\$)(?:[^\s/$`;|<>'"]|\$(?![({])){1,500}(?=@)/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@$`]{1,500}(?=@)/g,
  /(:\/\/)[\w-]{24,500}(?=@)/g,
  /(\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /(\b(?:authorization: {0,4}(?:[a-z-]{3,12} |(?=[\w.~+/=-]{13}))|cookie: {0,4}))[\w.~+/=%:-]+(?:; ?[\w.-]+=[\w.~+/=%:-]*){0,50}/gi,
  new RegExp(
    String.raw`(${SECRET_NAME}(?:_[a-z0-9]{1,12}){0,3}(?:=| :?= (?=["'])|["']?: {0,4}))(?!Bearer |Basic |true\b|false\b)${VALUE}`,
    "gi",
  ),
  new RegExp(String.raw`(${SECRET_NAME}\\": {0,4}\\")[^"\\$\`\n]{1,4096}`, "gi"),
  new RegExp(
    String.raw`(\b(?:echo|printf) (?:-n )?)${VALUE}(?= ?\|[^\n;&|]{0,300}--(?:password-stdin|with-token))`,
    "g",
  ),
  new RegExp(String.raw`(\bsecret set\b[^\n;&|]{0,300}?\s(?:-b|--body)[ =])${VALUE}`, "g"),
  new RegExp(String.raw`(\b(?:sqlcmd|bcp)\b[^\n;&|]{0,300}?\s-P ?)${VALUE}`, "g"),
  new RegExp(String.raw`(\s--(?:[a-z]{1,20}-){0,3}(?:${SECRET_NAME}) {1,4})(?!-)${VALUE}`, "gi"),
  new RegExp(
    String.raw`((?:secret_access_key|_authToken|requirepass|identified by|\bpassword) {1,4}(?=['"]|[^\s-]\S{0,40}\d))${VALUE}`,
    "gi",
  ),
  new RegExp(
    String.raw`(\b(?:mysql\w{0,8}|mariadb|mongo(?:sh|dump|restore|export|import)|sshpass|(?:docker|podman|az) login)\b[^\n;&|]{0,300}?\s-p ?)${VALUE}`,
    "g",
  ),
  new RegExp(String.raw`(\bredis-cli\b[^\n;&|]{0,300}?\s-a )${VALUE}`, "g"),
  /(\bcurl\b[^\n;&|]{0,300}?\s(?:-u|--user)[ =]?['"]?[^\s:'"]{0,200}:)[^\s'"$`;&|]{1,500}/g,
  /(\bcurl\b[^\n;&|]{0,300}?\s(?:-u|--user)[ =]?['"]?)[\w-]{16,200}(?=:(?:['"\s]|$))/g,
  /(api\.telegram\.org\/bot\d{1,15}:|hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/|[?&](?:sig|signature|X-Amz-Signature|key)=)[\w/%+=-]{8,}/g,
  /(?<![\w-])()(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[abeprs]-|sk-|[rs]k_(?:live|test)_|whsec_|AIza|ya29\.|SG\.|dop_v1_|hv[sb]\.)(?=[\w.-]{0,80}[A-Z\d])[\w.-]{16,}/g,
  /\b()(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(?<![\w-])()eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
];

/** The text with what looks like a secret hidden. A secret with no telling shape or name is not found. */
export function maskSecrets(text: string): string {
  return SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${MASK}`), text);
}
