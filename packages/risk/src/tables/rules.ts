// What "Always allow" proposes. Each is matched with a command's words, joined by spaces.

/** Starts of commands that stay the same kind of thing whatever follows. Any other command is proposed to the letter. */
export const OPEN_ENDED = new RegExp(
  `^(${[
    "(npm|pnpm|yarn|bun) (test|run \\w[\\w:.-]*)",
    "(pnpm|yarn) (build|lint|typecheck|check)",
    "((npx|pnpm exec|bunx) )?(vitest|jest|tsc|eslint|prettier|biome (check|lint|format)|playwright test)",
    "((uv|poetry) run |python3? -m )?(pytest|mypy|ruff (check|format))",
    "(bundle exec )?(rspec|rubocop)",
    "cargo (build|check|test|clippy|fmt|doc)",
    "go (build|test|vet|fmt)",
    "(dotnet|swift) (build|test)",
    "git (status|diff|log|show|blame|add|commit)",
    "gh (pr|issue|run) (view|list|diff|checks|status)",
    "docker (compose )?(ps|logs)",
    "mkdir|ls|wc|which",
  ].join("|")})(?= |$)`,
);

/** The number may change, and still no file can be named. */
export const COUNTS_LINES = /^(head|tail) -(?=\d+$)/;
