// The words by which a program that is not known is judged.

/** Among its first words, as a whole word. */
export const RISKY_VERB = /^(--)?(delete|destroy|drop|purge|wipe|deploy|publish|terminate)(-[a-z]+)?$/;
/** Among its first words, also as the start or end of a longer name. */
export const DESTROYS =
  /^(delete|del|destroy|drop|purge|wipe|erase|terminate|revoke|truncate|obliterate|nuke|teardown|decommission|deprovision|deregister|unregister|unpublish|expunge|flushall)$/;
/** The same, but these often mean a dependency or a cache. So they count only with one of the next three. */
export const REMOVES = /^(rm|remove|reset|prune|flush|clear|kill|drain|evict|reboot|shutdown|rollback)$/;
/** A program that runs a server, a cluster or a device. */
export const ADMINISTERS = /(ctl|adm|admin)$/;
/** An option that skips the question which a careful program would ask. */
export const INSISTS = /^(-y|--(force|yes|confirm|no-confirm|noconfirm|auto-approve|no-prompt|\S{0,9}really\S*))$/;
/** A word for a thing that holds data or serves others, or a remote address. */
export const HOLDS_DATA =
  /^(cluster|pool|volume|bucket|instance|server|db|database|vm|snapshot|backup|topic|queue|tenant|account|user)s?$|^(s3|gs|az|hdfs):\/\//;
/** The name of a program, such as `ldapdelete`. */
export const DESTROYER = /^[a-z]{2,20}-?(delete|destroy)$/;
/** Anywhere among its words. */
export const RISKY_OPTION =
  /^--((delete|destroy|drop|purge|wipe|erase|terminate|unregister)(-(all|data|db|database|volumes?))?|reset-offsets|(accept|allow)-data-loss)$/;

export const TAKES_STATEMENT = /^(-[ceqQ]|--(execute|query|command|sql|eval)|sql|query|exec|execute|shell)$/;
export const DESTROYING_STATEMENT =
  /^\s{0,9}(drop (table|database|schema|keyspace|collection|user|measurement)|truncate table|delete from)\b|^TRUNCATE /i;

/** An option whose value picks a test or names a thing. */
export const TAKES_NAME = /^(-[kgmt]|--(grep|filter|search|name|label|tags?|message|title))$/;
export const ASKS_OR_MAKES =
  /^(help|list|ls|get|show|describe|search|explain|g|test|([a-z]{1,20}:)?(generate|new|add|create|make))$/;
/** A name that asks about deleting, or tests it. */
export const NOT_AN_ORDER =
  /^(tests?|spec|get|list|show|describe|check|can|no|add|new|create)[:_A-Z-]|[:_-](tests?|spec)$/;
export const ONLY_SHOWS = /^(--dry-?run(=(?!false|none).*)?|--help|-h)$/;
/** Programs whose words name other things, and are no orders. */
export const TALKERS =
  /^(man|info|help|tldr|apropos|pgrep|git|make|go|npm|cargo|code|open|mkdir|ava|behave|comby|ag|ack|fzf|plop|hygen)$/;
