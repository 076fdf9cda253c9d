// Whether an ask or deny rule applies. Where in doubt, it may.
import { normalised } from "../files/places.ts";
import { hostIn } from "../programs/network.ts";
import type { RunCommand, Touch } from "../rating.ts";
import { catches, commandOf } from "./command-pattern.ts";
import { fitsName, hostPattern, toolName, toolPattern } from "./names.ts";
import { alternatives, type Glob, globFrom, isAnchored, reaches } from "./path-pattern.ts";
import { bestFit, type Fit } from "./rule.ts";
import type { Scene, Standing } from "./scope.ts";

const MAX_WORD = 200;

function globsOf({ rule, base }: Standing, { places, checkout }: Scene): Glob[] {
  const bases = rule.workspace === undefined && checkout && checkout.root !== base ? [base, checkout.root] : [base];
  return alternatives(rule.pattern).flatMap((pattern) => {
    // As in .gitignore, a bare name counts at any depth.
    const isBare = !isAnchored(pattern) && !/\/./.test(pattern) && !/^\.\.?\/?$/.test(pattern);
    const globs = bases.flatMap((each) =>
      (isBare ? [pattern, `**/${pattern}`] : [pattern]).map((one) => globFrom(one, each, places)),
    );
    return globs.flatMap((glob) => {
      const folder = places.resolve(glob.folder, "/") ?? glob.folder;
      return folder === glob.folder ? [glob] : [glob, { ...glob, folder }];
    });
  });
}

function touched(touches: Touch[], fit: (name: string, deep?: boolean) => Fit): Fit[] {
  return touches.map(({ names, deep, unsure }) => {
    const best = names.length === 0 ? "maybe" : bestFit([...new Set(names)].map((name) => fit(name, deep)));
    return best === "yes" && unsure ? "maybe" : best;
  });
}

/** What a command does with its words is not always known, so one that names the thing may reach it. */
function named(commands: RunCommand[], fit: (word: string, command: RunCommand) => boolean): Fit {
  const names = (command: RunCommand): boolean =>
    command.words.slice(1).some((word) => word.length < MAX_WORD && fit(word.replace(/^--?[\w-]+=/, ""), command));
  return commands.some(names) ? "maybe" : "no";
}

function pathFit(standing: Standing, scene: Scene, touches: Touch[]): Fit {
  const globs = globsOf(standing, scene);
  const fit = (path: string, deep?: boolean): Fit => bestFit(globs.map((glob) => reaches(glob, path, deep)));
  const isRead = standing.rule.kind === "read";
  const opaque = scene.rating.commands.filter(({ level, words }) =>
    words[0] === "git"
      ? isRead || level !== "low"
      : level !== "low" && !/^(cat|cp|head|tail|grep|rg|ls|cd)$/.test(words[0] ?? ""),
  );
  const isPath = (word: string, { cwd }: RunCommand): boolean => {
    const path = word.slice(word.lastIndexOf(":") + 1);
    return /[./]/.test(path) && fit(normalised(path.startsWith("/") ? path : `${cwd}/${path}`)) === "yes";
  };
  return bestFit([...touched(touches, fit), named(opaque, isPath)]);
}

function hostFit({ rule }: Standing, { rating }: Scene, touches: Touch[]): Fit {
  const pattern = hostPattern(rule.pattern);
  const fits = (host: string): boolean =>
    [pattern, `*.${pattern}`].some((each) => fitsName(each, host.replace(/\.$/, "")));
  const isAddress = (word: string): boolean =>
    /^\S*\w[.:]\S+$/.test(word) && fits(hostIn(word.replace(/:(?!\/\/)/, "/")));
  const opaque = rating.commands.filter(({ level }) => level !== "low");
  return bestFit([...touched(touches, (host) => (fits(host) ? "yes" : "no")), named(opaque, isAddress)]);
}

export function restricts(standing: Standing, scene: Scene): Fit {
  const { kind, pattern } = standing.rule;
  const { action, rating, places } = scene;
  if (kind === "tool") {
    const names = action.kind === "tool" ? [toolName(action), toolName(action).split("/").at(-1) ?? ""] : [];
    return names.some((name) => fitsName(toolPattern(pattern), name)) ? "yes" : "no";
  }
  if (scene.isHuge) return "maybe";
  const unseen = rating.complete && rating.trace ? "no" : "maybe";
  if (kind === "shell") {
    // In some agents' own rules, `git push:*` is what `git push *` is here.
    const words = commandOf(standing.rule, places.home, pattern.replace(/(?<=\w):\*$/, "*"));
    return bestFit([unseen, ...rating.commands.map((command) => catches(words, command))]);
  }
  const touches = rating.trace?.touches.filter((touch) => touch.kind === kind) ?? [];
  return bestFit([unseen, (kind === "fetch" ? hostFit : pathFit)(standing, scene, touches)]);
}
