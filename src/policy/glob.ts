import picomatch from "picomatch/posix.js";
import { Fault } from "../core/errors.ts";
import { flawIn } from "./path.ts";

export interface Glob {
  source: string;
  matches(path: string): boolean;
  /** The folder that holds every match: `""` or `"a/b/"`. */
  base: string;
  /** How many levels below `base` a match can be. */
  depth: number;
}

/** `*`, `**`, `?`, `[a-z]` and `{a,b}`. Dotfiles are matched like any other. */
export function parseGlob(text: string): Glob {
  const source = text.normalize("NFC").replace(/^\.\//, "").replace(/\/$/, "/**");
  const flaw = source.startsWith("!")
    ? "starts with !, but a pattern cannot be negated. List it under deny, without the !"
    : flawIn(source);
  if (flaw) throw new Fault(`the pattern ${JSON.stringify(text)} ${flaw}`);

  const names = source.split("/");
  const wild = names.findIndex((name) => /[*?[{]/.test(name));
  const folders = names.slice(0, wild);
  // Picomatch would read these three as a regular expression's.
  const pattern = source.replace(/[()|]/g, "[$&]");
  return {
    source,
    matches: wild < 0 ? (path) => path === source : picomatch(pattern, OPTIONS),
    base: folders.map((name) => `${name}/`).join(""),
    depth: source.includes("**") ? Infinity : names.length - folders.length,
  };
}

const OPTIONS = { dot: true, noextglob: true, nonegate: true, posix: true };
