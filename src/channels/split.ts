import type { Service } from "./service.ts";

/** Cuts at line ends where it can, then at spaces, and never inside a character. */
export function split(text: string, { limit, size }: Service): string[] {
  const fits = (part: string): boolean => size(part) <= limit;
  const parts = text
    .split(/(?<=\n)/)
    .flatMap((line) => (fits(line) ? [line] : line.split(/(?<= )/)))
    .flatMap((word) => (fits(word) ? [word] : Array.from(word)));

  const pieces = [""];
  let used = 0;
  for (const part of parts) {
    const needed = size(part);
    if (used + needed > limit) {
      pieces.push("");
      used = 0;
    }
    pieces[pieces.length - 1] += part;
    used += needed;
  }
  // Services refuse a message of nothing but blanks.
  return pieces.filter((piece) => piece.trim() !== "");
}
