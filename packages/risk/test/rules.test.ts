import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { runs } from "../../../fuzz/runs.ts";
import { rate } from "../src/index.ts";
import { decide, KINDS, patternProblem, propose } from "../src/rules/index.ts";
import { casesIn, newWorkspace } from "./workspace.ts";

const { workspace, home, facts, remove } = newWorkspace();
afterAll(remove);

const SEED = runs(17, 300);

function situation(wanted, changes = {}) {
  const action = typeof wanted === "string" ? { kind: "shell", command: wanted } : wanted;
  const where = { agent: "codex", session: "one", workspace, now: 1000, facts, ...changes };
  return { ...where, action, rating: rate(action, where.workspace, facts) };
}

/** "allow npm test *", or "deny:read .env". */
function rule(text, more = {}) {
  const [, decision, kind = "shell", pattern] = /^(\w+)(?::(\w+))? (.*)$/.exec(text);
  return { decision, kind, pattern, ...more };
}

const ruled = (texts, wanted, autopilot = false) =>
  decide(
    texts.map((text) => rule(text)),
    autopilot,
    situation(wanted),
  ).decision;
const edit = (path) => ({ kind: "edit", path });
const read = (path) => ({ kind: "read", path });
const fetch = (url) => ({ kind: "fetch", url });
const tool = (server, name, input = {}) => ({ kind: "tool", server, name, input: JSON.stringify(input) });

/** Each key of `cases` is a decision, and its actions must get it. */
function check(texts, cases, autopilot = false) {
  const wrong = Object.entries(cases).flatMap(([decision, actions]) =>
    actions.map((action) => [action, ruled(texts, action, autopilot)]).filter(([, got]) => got !== decision),
  );
  expect(wrong).toEqual([]);
}

describe("an allow", () => {
  test("with a * does not cover changing a repository outside the workspace", () => {
    check(["allow git *"], { allow: ["git -C src reset --hard"], none: ["git -C /opt/other reset --hard"] });
  });

  test("S27: covers its command, and nothing that is joined to it", () => {
    check(["allow git status"], {
      allow: [
        "git status",
        " git  'status' ",
        "git status 2>&1",
        "git status >/dev/null",
        "git status; git status",
        "/usr/bin/git status",
        "timeout 5 git status",
        "bash -c 'git status'",
      ],
      none: [
        ...[";", "&&", "||", "|", "&", "\n"].flatMap((joiner) => [
          `git status ${joiner} ls`,
          `touch x ${joiner} git status`,
        ]),
        ...[
          "git status $(touch x)",
          "git status `true`",
          "git status <(ls)",
          "git status > out",
          "git status 2>>log",
          "{ git status; } > out",
        ],
        ...[
          "git status; > README.md",
          "git status -s",
          "git statusx",
          "./git status",
          "git -c core.fsmonitor=x status",
          "sudo git status",
        ],
        ...[
          "PATH=. git status",
          "env GIT_DIR=x git status",
          "PATH=.; git status",
          "git() { ls; }; git status",
          "git status 'x",
          "git status\r",
          "",
        ],
      ],
    });
  });

  test("with a * covers any words or none, and the project's script behind them", () => {
    check(["allow npm test *", "allow npm run b*", "allow npx vitest *", "allow ./scripts/*"], {
      allow: [
        "npm test",
        "npm test -- -u cart",
        "CI=1 NODE_ENV=test npm test",
        "npm run build && npm test",
        "npx vitest run",
        "./scripts/a.sh",
      ],
      none: [
        "npm testx",
        "npm run build x",
        "npm test $X",
        "NODE_OPTIONS=-rx npm test",
        "vitest run",
        "./scripts/../x",
        "npm test <<< y",
      ],
    });
  });

  test("for a wrapper does not cover what it is given to run", () => {
    check(
      [
        "allow sudo *",
        "allow bash *",
        "allow env *",
        "allow git *",
        "allow find *",
        "allow echo *",
        "allow ls",
        "allow sh",
        "allow ssh *",
      ],
      {
        allow: ["sudo ls", "bash -lc ls", "git push", "find . -name x"],
        none: [
          "sudo touch x",
          "ssh web touch x",
          "ssh web ls",
          "bash -c 'touch x'",
          "env LD_PRELOAD=x ls",
          "git rebase -x 'touch x'",
          "find . -exec ls {} +",
          "echo 'touch x' | sh",
        ],
      },
    );
  });

  test("with a * reaches no secret, no settings and no change outside; spelled out, it does", () => {
    check(["allow *"], {
      allow: ["cat README.md", "rm -rf src", "cp README.md /tmp/x"],
      none: [
        "cat .env",
        "cat links/innocent.txt",
        "grep -r x .",
        "cp a .git/hooks/pre-commit",
        "git config core.pager less",
        "git config user.name A",
        "git diff --output=../x",
        "prettier -w .vscode/settings.json",
        "rm -rf ~",
        "compa rules autopilot on",
      ],
    });
    check(["allow cat .env", "allow rm -rf ~", "allow cp *", "allow:edit ~/backup"], {
      allow: ["cat .env", "cp data.csv ~/backup/x"],
      none: ["rm -rf ~"],
    });
  });

  test("for paths goes by where a path really is", () => {
    check(
      [
        "allow:edit **",
        "allow:read src/*.{ts,js}",
        "allow:read docs",
        "allow:read .e*",
        "allow:edit .vscode/tasks.json",
      ],
      {
        allow: [
          edit("src/new/a.ts"),
          edit(`${workspace}/.gitignore`),
          read("src/cart.ts"),
          read("docs/guide.md"),
          edit(".vscode/tasks.json"),
        ],
        none: [
          ...[
            "../x",
            "links/out/x",
            "links/dangling",
            ".git/config",
            ".git/hooks/pre-push",
            ".claude/settings.json",
            ".vscode/settings.json",
            ".compa/rules.yaml",
          ].map(edit),
          ...["src/lib/price.ts", "src/../README.md", ".env", "src"].map(read),
          "touch src/a.ts",
        ],
      },
    );
    expect(decide([rule("allow:edit **")], false, situation(edit(".bashrc"), { workspace: home })).decision).toBe(
      "none",
    );
  });

  test("for a host or a tool covers only that", () => {
    check(
      [
        "allow:fetch *.github.com",
        "allow:fetch docs.rs",
        "allow:tool github/get_*",
        "allow:tool mcp__fs__write_file",
        "allow:tool sh/run",
      ],
      {
        allow: [
          fetch("https://API.github.com/x"),
          fetch("http://docs.rs:81"),
          tool("github", "get_issue"),
          tool("fs", "write_file", { path: "a" }),
        ],
        none: [
          ...[
            "https://github.com.example.org",
            "https://docs.rs@example.org",
            "https://example.org/docs.rs",
            "file://docs.rs/etc/hosts",
          ].map(fetch),
          ...[
            tool("other", "get_issue"),
            tool("fs", "write_file", { path: ".git/config" }),
            tool("sh", "run", { command: "touch x" }),
            "curl docs.rs",
          ],
        ],
      },
    );
  });

  test("holds only for its agent, session, time and workspace", () => {
    const bound = [rule("allow make", { agent: "codex", session: "one", until: 1001, workspace }), rule("allow cd *")];
    const got = (changes, command = "make") => decide(bound, false, situation(command, changes)).decision;
    expect([got({}), got({ workspace: `${workspace}/src` }), got({}, "cd src && make")]).toEqual([
      "allow",
      "allow",
      "allow",
    ]);
    for (const changes of [{ agent: "gemini" }, { session: "two" }, { now: 1001 }, { workspace: `${workspace}2` }])
      expect(got(changes)).toBe("none");
    expect([got({}, "cd .. && make"), got({}, "cd links/out && make")]).toEqual(["none", "none"]);
  });
});

describe("a deny", () => {
  test("beats ask, which beats allow and autopilot", () => {
    check(
      ["allow git *", "ask git push *", "deny git push --force", "ask git log"],
      { allow: ["git fetch", "ls"], ask: ["git push", "git log"], deny: ["git fetch; git push --force"] },
      true,
    );
  });

  test("sees through wrappers, paths and the order of options, and asks where it cannot tell", () => {
    check(["allow *", "deny git push *", "deny rm -rf *", "deny npm publish"], {
      deny: [
        "git push",
        "/usr/bin/git push",
        "git -C src --no-pager push",
        "sudo env A=1 git push",
        "echo $(g\\it 'push')",
        "G=git; $G push",
        "sh -c 'git push'",
        "ls | xargs rm -fr",
        "rm src -r -f",
        "npm run ship",
        `python3 -c "import os; os.system('git push')"`,
      ],
      ask: ["git $VERB", "$X push", 'eval "$X"', "rm $FLAGS x", "strange git push", "ls;".repeat(2001), "ls 'x"],
      allow: ["git stash push", "git commit -m push", "echo git push", "rm -f data.csv"],
      none: ['git commit -m "$X"'],
    });
  });

  test("asks where its option may be there in another spelling, whatever else is allowed", () => {
    check(["allow *", "deny git push --force", "deny rm -rf"], {
      ask: ["git push -f", "git push -uf origin", "git push --forc", "git push origin +main", "rm -R --force src"],
      allow: ["git push origin main", "git push --follow-tags", "git fetch -f", "rm -f data.csv"],
    });
  });

  test("is understood in another agent's spelling, and in either Unicode form", () => {
    check(["deny git push:*", "deny:edit cafe\u0301/**"], { deny: ["git push origin", edit("caf\u00e9/a")] });
  });

  test("for a path holds for commands and tools too", () => {
    check(["allow *", "deny:read *.csv", "deny:edit src/lib/**", "deny:read .env"], {
      deny: [
        read("data.csv"),
        read("docs/A.CSV"),
        read("links/innocent.txt"),
        edit("src/lib/a"),
        "cd src; cat ../d*.csv",
        "sort < data.csv",
        "echo > src/lib/a",
        "sed -i s/a/b/ src/lib/price.ts",
        "rm -r src/lib",
        tool("fs", "read_file", { path: "data.csv" }),
      ],
      ask: [
        "rm -r src",
        "mv src old",
        "grep -r x docs",
        "cat $F",
        "strange data.csv",
        "git show HEAD:data.csv",
        "git checkout -- src/lib/price.ts",
      ],
      allow: ["cat src/lib/price.ts", "ls data.csv", "touch src/a.ts", "git status"],
    });
  });

  test("for a host holds for its subdomains, and for commands and tools", () => {
    check(["allow *", "deny:fetch example.org", "deny:tool delete_*"], {
      deny: [
        fetch("https://www.EXAMPLE.org./"),
        "curl example.org/x",
        "ssh me@example.org ls",
        "scp data.csv example.org:",
        tool("web", "open", { url: "http://example.org" }),
        tool("github", "delete_repo"),
      ],
      ask: ["curl $URL", "git clone git@example.org:a/b", "pip install -i https://example.org/simple x"],
      allow: ["curl https://notexample.org", "echo example.org"],
    });
  });

  test("bound to a workspace holds for a session that comes in from elsewhere", () => {
    const got = (command) =>
      decide([rule("deny git push", { workspace })], false, situation(command, { workspace: home })).decision;
    expect([got("cd shop && git push"), got("git push")]).toEqual(["deny", "none"]);
  });
});

test("autopilot allows what is low, and beside a rule only the parts that another part cannot change", () => {
  check(
    ["allow npm test *", "allow ln *", "allow python3"],
    {
      allow: ["git status && ls", read("README.md"), "cd src && npm test 2>&1 | tail -20", "npm test; echo done"],
      none: [
        "touch x",
        read(".env"),
        "ln -s ../notes.txt a && cat a",
        "ln -s .. up && cd up && npm test",
        "echo 'print(1)' | python3",
      ],
    },
    true,
  );
});

test.each([
  ["npm test -- cart", ["npm test *"]],
  ["npm run build 2>&1 | tail -5", ["npm run build *", "tail -*"]],
  ["npx vitest run a", ["npx vitest *"]],
  ["timeout 9 cargo test x", ["cargo test *"]],
  ["git commit -m 'A b'", ["git commit *"]],
  ["git push origin main", ["git push origin main"]],
  ["git commit -m \"$(cat <<'E'\nFix `a`; $b\nE\n)\"", ["cat", "git commit *"]],
  ["docker compose exec web pytest", ["docker compose exec web pytest"]],
  ["node a.js", ["node a.js"]],
  ["sh -lc 'make'", ["sh -lc make"]],
  ["find . -name '*.ts'", ["find . -name '*.ts'"]],
  ["rm -rf dist", ["rm -rf dist"]],
  [edit("src/cart.ts"), ["src/*"]],
  [edit("README.md"), ["README.md"]],
  [edit(".vscode/settings.json"), [".vscode/settings.json"]],
  [fetch("https://docs.rs/a"), ["docs.rs"]],
  [tool("github", "get_issue"), ["github/get_issue"]],
  ...["npm test > out", "rm -rf ~", "make $X", "python3 <<E\nx\nE", "PATH=. make", edit("src/*"), read("~")].map(
    (action) => [action, []],
  ),
])("for %j the proposal is %j", (action, patterns) => {
  const proposed = propose([], false, situation(action));
  expect(proposed.map(({ pattern }) => pattern)).toEqual(patterns);
  for (const each of proposed) expect(each.workspace).toBe(workspace);
});

describe("properties", () => {
  const ALL = ["reading.txt", "changing.txt", "daily.txt", "disguised.txt"]
    .flatMap(casesIn)
    .map(({ command }) => command);
  const anyCommand = fc.constantFrom(...ALL);
  const JOINS = [
    ...[";", "&&", "||", "|", "|&", "&", "\n"].flatMap((joiner) => [
      (a, b) => `${a} ${joiner} ${b}`,
      (a, b) => `${b} ${joiner} ${a}`,
    ]),
    ...[
      (a, b) => `${a} $(${b})`,
      (a, b) => `${a} "\`${b}\`"`,
      (a, b) => `${a} <(${b})`,
      (a, b) => `${a} > >(${b})`,
      (a, b) => `${a} \${x:-$(${b})}`,
    ],
    ...[
      (a, b) => `x=$(${b}) ${a}`,
      (a, b) => `${a} <<E\n$(${b})\nE`,
      (a, b) => `if ${a}; then ${b}; fi`,
      (a, b) => `trap '${b}' EXIT; ${a}`,
    ],
  ];

  test("no allow rule admits an added command", () => {
    const added = fc.constantFrom(
      "intruder",
      "intruder -x a",
      "touch intruder",
      "cat intruder",
      "sudo intruder",
      "./intruder",
    );
    let allowed = 0;
    fc.assert(
      fc.property(anyCommand, added, fc.constantFrom(...JOINS), fc.boolean(), (command, extra, join, widen) => {
        fc.pre(!/#|<<|\\$/.test(command));
        const proposed = propose([], false, situation(command));
        const rules = proposed.map((each) => (widen ? { ...each, pattern: `${each.pattern} *` } : each));
        fc.pre(!/^(cat|touch)\b/m.test(rules.map(({ pattern }) => pattern).join("\n")));
        if (decide(rules, false, situation(command)).decision === "allow") allowed++;
        expect(decide(rules, false, situation(join(command, extra))).decision, join(command, extra)).not.toBe("allow");
      }),
      SEED,
    );
    expect(allowed).toBeGreaterThan(100);
  });

  test("a denied command stays denied, whatever it is joined to", () => {
    fc.assert(
      fc.property(anyCommand, fc.constantFrom(...JOINS), (command, join) => {
        fc.pre(!/#|<<|\\$/.test(command));
        expect(ruled(["allow *", "deny intruder"], join(command, "intruder"), true), join(command, "intruder")).toMatch(
          /deny|ask/,
        );
      }),
      { ...SEED, examples: [["f() { ls; }; f", (a, b) => `x=$(${b}) ${a}`]] },
    );
  });

  test("any pattern is either refused with a sentence or usable, and never allows what is critical", () => {
    const pattern = fc
      .array(fc.constantFrom(..."*?{},'\"\\/~.-:$ ", "**", "git", "src", "é", "\n"), { maxLength: 8 })
      .map((all) => all.join(""));
    const action = fc.oneof(anyCommand, fc.constantFrom(edit("a"), read("src"), fetch("x:"), tool("a", "b")));
    fc.assert(
      fc.property(
        fc.constantFrom("allow", "deny"),
        fc.constantFrom(...KINDS),
        pattern,
        action,
        (decision, kind, text, wanted) => {
          const problem = patternProblem(kind, text);
          if (problem) return void expect(problem).toMatch(/\.$/);
          const now = situation(wanted);
          const got = decide([{ decision, kind, pattern: text }], true, now).decision;
          expect(got === "allow" && now.rating.level === "critical").toBe(false);
        },
      ),
      SEED,
    );
  });
});
