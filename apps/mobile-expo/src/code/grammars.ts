import type { Syntax } from "refractor/core";

type Loader = () => Promise<{ default: Syntax }>;

/** Endings or whole names of files, and their grammar. Each import is spelled out, since Metro resolves no other kind. */
const GRAMMARS: [string, Loader][] = [
  ["sh bash zsh bashrc zshrc", () => import("refractor/bash")],
  ["c h", () => import("refractor/c")],
  ["cc cpp cxx hh hpp", () => import("refractor/cpp")],
  ["cs", () => import("refractor/csharp")],
  ["css", () => import("refractor/css")],
  ["dart", () => import("refractor/dart")],
  ["dockerfile", () => import("refractor/docker")],
  ["ex exs", () => import("refractor/elixir")],
  ["go", () => import("refractor/go")],
  ["graphql gql", () => import("refractor/graphql")],
  ["tf hcl", () => import("refractor/hcl")],
  ["ini cfg editorconfig", () => import("refractor/ini")],
  ["java", () => import("refractor/java")],
  ["json jsonc jsonl webmanifest", () => import("refractor/json")],
  ["js jsx mjs cjs", () => import("refractor/jsx")],
  ["kt kts", () => import("refractor/kotlin")],
  ["lua", () => import("refractor/lua")],
  ["makefile mk", () => import("refractor/makefile")],
  ["md mdx", () => import("refractor/markdown")],
  ["html htm xml svg vue svelte plist", () => import("refractor/markup")],
  ["php", () => import("refractor/php")],
  ["ps1", () => import("refractor/powershell")],
  ["proto", () => import("refractor/protobuf")],
  ["py pyi", () => import("refractor/python")],
  ["rb gemfile rakefile", () => import("refractor/ruby")],
  ["rs", () => import("refractor/rust")],
  ["scala", () => import("refractor/scala")],
  ["scss", () => import("refractor/scss")],
  ["sql", () => import("refractor/sql")],
  ["swift", () => import("refractor/swift")],
  ["toml", () => import("refractor/toml")],
  ["tsx", () => import("refractor/tsx")],
  ["ts mts cts", () => import("refractor/typescript")],
  ["yml yaml", () => import("refractor/yaml")],
];

export function grammarFor(path: string): Loader | undefined {
  const ending = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf(".")) + 1).toLowerCase();
  return GRAMMARS.find(([endings]) => endings.split(" ").includes(ending))?.[1];
}
