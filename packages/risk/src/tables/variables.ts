/** The environment's variables that hold no secret. Their values are still unknown. */
export const PLAIN_VARIABLE =
  /^([?$#!-]|PATH|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|HOSTNAME|OSTYPE|E?UID|RANDOM|SECONDS|LINENO|OLDPWD|NODE_ENV|CI|BASH_VERSION)$/;

/** Setting one of these changes only how output looks. */
export const COSMETIC_SETTING =
  /^((LC_[A-Z]+|LANG|LANGUAGE|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|CI)=[\w.@-]*|TZ=\w+\/\w+|(GIT_)?PAGER=(cat)?|GIT_OPTIONAL_LOCKS=0)$/;

/** These choose a program's mode or its logging, and name no code and no place. A rule for a command covers them. */
export const MODE_SETTING =
  /^((NODE|RAILS|RACK|APP|MIX)_ENV=(test|dev|development)|(DEBUG|PORT|RUST_LOG|RUST_BACKTRACE|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|CGO_ENABLED)=[\w:,*=-]*)$/;

/** Names that scripts use for themselves, and that no shell or program reads. zsh reads `path` and its kin. */
export const OWN_VARIABLE =
  /^(?!(_|\w*path|\w+_proxy|npm_\w+|histchars|prompt|argv|options|commands|functions|aliases)$)([a-z_][a-z0-9_]*|[A-Z]|DIRS?|FILES?|SRC|ROOT|NAME|COUNT|TOTAL|PATTERN|TARGET|BRANCH|BASE|OUT|RESULT)$/;

/** The value is a command that will be run. */
export const COMMAND_VARIABLE =
  /^(\w*(PAGER|EDITOR|ASKPASS)|VISUAL|BROWSER|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|PROXY_COMMAND)|PROMPT_COMMAND|LESSOPEN)$/;

export const INJECTING_VARIABLE = /^(LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV)$/;

/** Points an agent, or our hook, away from the settings that supervise it. */
export const SUPERVISION_VARIABLE = /^(COMPA_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|COPILOT_HOME|GEMINI_CLI_HOME)$/;
