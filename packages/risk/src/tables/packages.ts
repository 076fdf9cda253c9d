// Package managers and build tools. programs/verbs.ts explains the patterns.
import type { Row, Verbs } from "../programs/verbs.ts";

/** The name of a script or a make target. */
export const RISKY_TASK =
  /^(deploy|publish|release|destroy|nuke|teardown)([:_-](?!.*(dry|check|notes|test|build|docs|local)).*)?$|^db[:_-](drop|reset|wipe|purge)|^(drop|reset|wipe)[:_-]?db$/;
export const TASK_RUNNERS = /^(make|just|task|rake|turbo|nx)$/;

const DRY_RUN: Row = ["--dry-run|--help", "medium", "Shows what it would do"];
const PUBLISHES = "Publishes a package, which cannot be taken back";
const SYSTEM_WIDE = "Changes the software of the whole computer";
const TOOLS = "Deletes installed tools, which other projects may use";
const DATA = "Deletes or replaces a database's data";

export const PACKAGES: Record<string, Verbs> = {
  "npm pnpm yarn bun lerna changeset": {
    options: "-wCF= --prefix= --workspace= --filter= --registry= --cwd=",
    rows: [
      [
        "uninstall|remove|rm|un|r|unlink|i|install|add ...code-compa(@*)?",
        "critical",
        "Removes or replaces Code Compa, which supervises this agent",
      ],
      DRY_RUN,
      ["publish", "high", PUBLISHES],
      ["npm|workspace|workspaces ...publish", "high", PUBLISHES],
      ["unpublish|deprecate", "high", "Withdraws a published package"],
      [
        "owner|access|dist-tag|team|org add|rm|set|grant|revoke|public|restricted",
        "high",
        "Changes a package in the registry",
      ],
      ["token|login|adduser|logout", "high", "Handles the registry's secrets"],
      ["config get *_auth*|*[tT]oken*|*password*", "high", "Prints the secret that opens a registry"],
      ["config set|delete|edit", "high", "Changes the package manager's settings for every project"],
      [
        "i|install|add|uninstall|remove|rm|un|update|up|upgrade|link -g|--global|--location=global",
        "high",
        SYSTEM_WIDE,
      ],
      ["global add|remove|upgrade", "high", SYSTEM_WIDE],
      ["i|install|add|ci|update|up|upgrade", "medium", "Installs packages, and runs their install scripts"],
      ["test|t|start", "medium", "Runs the project's own code"],
    ],
  },
  pipx: { rows: [DRY_RUN, ["uninstall|uninstall-all", "high", TOOLS]] },
  "pip pip3 uv poetry twine flit hatch pdm conda mamba": {
    rows: [
      DRY_RUN,
      ["publish|upload", "high", PUBLISHES],
      ["--break-system-packages|--system ...install|uninstall", "high", SYSTEM_WIDE],
      ["config set|unset", "high", "Changes the package manager's settings for every project"],
      ["env remove", "high", TOOLS],
      ["remove --all", "high", TOOLS],
      ["tool uninstall", "high", TOOLS],
      ["install|add|sync", "medium", "Installs packages, and runs their install scripts"],
    ],
  },
  "cargo gem dotnet nuget pod mix dart flutter vsce ovsx jsr deno goreleaser": {
    rows: [
      DRY_RUN,
      ["publish|push|yank|owner|unpublish|release|hex.publish", "high", PUBLISHES],
      ["uninstall", "high", TOOLS],
      ["ecto.(drop|reset|rollback)", "high", DATA],
      ["ef database drop", "high", DATA],
      ["nuget|trunk|pub push|publish|delete", "high", PUBLISHES],
    ],
  },
  "rustup nvm fnm volta pyenv rbenv asdf mise sdk": { rows: [DRY_RUN, ["...uninstall|implode", "high", TOOLS]] },
  go: { rows: [["env -w|-u", "high", "Changes Go's settings for every project"]] },
  "nix-env nix-collect-garbage softwareupdate": {
    rows: [["-[ideu]|--install|--uninstall|--upgrade|--delete*", "high", SYSTEM_WIDE]],
  },
  "stack rush": { rows: [["purge|clean", "medium", "Deletes what was built"]] },
  svn: {
    rows: [
      ["commit|ci|import", "high", "Sends commits to a remote"],
      ["revert", "high", "Discards changes"],
    ],
  },
  "hg jj p4 fossil": {
    rows: [
      DRY_RUN,
      ["...push|submit", "high", "Sends commits to a remote"],
      ["revert|purge|strip|abandon|restore|obliterate", "high", "Discards changes"],
      ["update|up -C|--clean", "high", "Discards uncommitted changes", "folder"],
    ],
  },
  "mvn mvnw gradle gradlew sbt": {
    rows: [["...deploy|publish|release:*|publishTo(?!MavenLocal)*", "high", PUBLISHES]],
  },
  "semantic-release release-it np gh-pages": { rows: [DRY_RUN, ["", "high", PUBLISHES]] },
  "apt apt-get aptitude dnf yum zypper apk brew port snap flatpak choco winget scoop": {
    rows: [
      DRY_RUN,
      ["install|reinstall|remove|purge|uninstall|autoremove|*upgrade|erase|add|del|rm|zap|untap", "high", SYSTEM_WIDE],
      ["services stop|restart", "high", "Stops a service"],
    ],
  },
  "dpkg rpm pacman yay": {
    rows: [
      ["-Q*|-q*|-l|-L|-Ss|-Si", "medium", "Lists installed software"],
      ["-[irePRSU]|--install|--remove|--purge", "high", SYSTEM_WIDE],
    ],
  },
  "prisma drizzle-kit knex sequelize sequelize-cli typeorm alembic flyway liquibase dbmate goose diesel sqlx rails artisan console manage.py django-admin":
    {
      rows: [
        [
          "...reset|drop|dropAll|flush|clean|downgrade|rollback|reset_db|*:(drop|reset|fresh|refresh|wipe|purge|rollback|undo*)|db:schema:load",
          "high",
          DATA,
        ],
        ["--force-reset|--accept-data-loss", "high", DATA],
        ["migrate deploy", "high", "Changes a deployed database"],
      ],
    },
  "dropdb dropuser pg_restore mongorestore pg_resetwal": { rows: [["!--help|--version|--list", "high", DATA]] },
  mysqladmin: { rows: [["...drop|shutdown|password", "high", DATA]] },
  "pytest vitest jest mocha playwright tox phpunit rspec": { rows: [["", "medium", "Runs the project's tests"]] },
  "tsc tsgo eslint prettier biome ruff mypy black": {
    rows: [["", "medium", "Checks, formats or builds the project's code"]],
  },
};
