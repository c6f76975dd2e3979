import { Fault } from "../core/errors.ts";
import { memoised } from "../core/memo.ts";
import { flawIn } from "./path.ts";

export interface Glob {
  source: string;
  matches(path: string): boolean;
  /** The folder that holds every match: `""` or `"a/b/"`. */
  base: string;
  /** How many levels below `base` a match can be. */
  depth: number;
}

type Refuse = (flaw: string) => never;

const MOST_CHOICES = 256;
/** A set, as in `[!a-z]`, or else one character. */
const TOKEN = /\[([!^]?)([^\]]+)\]|[^]/gu;

/**
 * `*`, `**`, `?`, `[a-z]`, `[!a-z]` and `{a,b}`. Every other character stands for itself, and
 * dotfiles are matched like any other. Glob libraries give `"`, `+`, `$` and `(` meanings of their
 * own and let a malformed pattern match nothing, either of which would make a deny rule fail open.
 */
export const parseGlob = memoised((text): Glob => {
  const refuse: Refuse = (flaw) => {
    throw new Fault(`the pattern ${JSON.stringify(text)} ${flaw}`);
  };
  const source = text.normalize("NFC").replace(/^\.\//, "").replace(/\/$/, "/**");
  if (source.startsWith("!")) {
    refuse("starts with !, but a pattern cannot be negated. List it under deny, without the !");
  }
  const flaw = flawIn(source);
  if (flaw) refuse(flaw);

  const choices = expand(source, refuse).map((choice) => translate(choice, refuse));
  const expression = new RegExp(`^(?:${choices.join("|")})$`, "u");
  const names = source.split("/");
  const wild = names.findIndex((name) => /[*?[{]/.test(name));
  const folders = names.slice(0, wild);
  return {
    source,
    matches: (path) => expression.test(`${path}/`),
    base: folders.map((name) => `${name}/`).join(""),
    depth: source.includes("**") ? Infinity : names.length - folders.length,
  };
});

/** `a.{md,txt}` as `a.md` and `a.txt`. */
function expand(source: string, refuse: Refuse): string[] {
  const patterns = new Set([source]);
  // A set's iterator also visits what is added meanwhile.
  for (const pattern of patterns) {
    const [, before, inside, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(pattern) ?? [];
    if (inside === undefined) continue;
    patterns.delete(pattern);
    for (const choice of inside.split(",")) patterns.add(`${before}${choice}${after}`);
    if (patterns.size > MOST_CHOICES) refuse(`has over ${MOST_CHOICES} choices. Use * for some`);
  }
  return [...patterns];
}

/** An expression in which each name, the last included, ends with a slash. */
function translate(pattern: string, refuse: Refuse): string {
  const flaw = flawIn(pattern);
  if (flaw) refuse(flaw);
  const parts = pattern.split("/").map((name, index, { length }) => {
    if (name === "**") return index === length - 1 ? "(?:[^/]+/)+" : "(?:[^/]+/)*";
    if (name.includes("**")) refuse("has ** inside a name. Set it apart, as in notes/**/*.md");
    return `${[...name.matchAll(TOKEN)].map((token) => translateToken(token, refuse)).join("")}/`;
  });
  return parts.join("");
}

function translateToken([token, not, members]: RegExpExecArray, refuse: Refuse): string {
  if (token === "*") return "[^/]*";
  if (token === "?") return "[^/]";
  if (token === "[") refuse("has a [ that is not closed. Write a set as in [a-z], or [[] for a [");
  if (token === "{") refuse("has a { that is no choice. Write it as in {a,b}, or [{] for a {");
  if (members === undefined) return literal(token);

  const ranges = [...members.matchAll(/(.)(?:-(.))?/gu)].map(([range, from = "", to = from]) => {
    if (codeOf(from) > codeOf(to)) refuse(`has the falling range ${range}. Turn it round`);
    return `${literal(from)}-${literal(to)}`;
  });
  return `(?!/)[${not ? "^" : ""}${ranges.join("")}]`;
}

function literal(character: string): string {
  return `\\u{${codeOf(character).toString(16)}}`;
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}
