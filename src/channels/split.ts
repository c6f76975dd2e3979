import type { Service } from "./service.ts";

/** Cuts at line ends where it can, then at spaces, and never inside a character. */
export function split(text: string, { limit, size }: Service): string[] {
  const fits = (part: string): boolean => size(part) <= limit;
  const parts = text
    .split(/(?<=\n)/)
    .flatMap((line) => (fits(line) ? [line] : line.split(/(?<= )/)))
    .flatMap((word) => (fits(word) ? [word] : charactersOf(word)))
    .flatMap((character) => (fits(character) ? [character] : Array.from(character)));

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

/** As a reader sees them: a joined emoji, or a letter with its accents, is one. */
function charactersOf(word: string): string[] {
  const segmenter = new Intl.Segmenter();
  const characters: string[] = [];
  // The segmenter's time grows with the square of its input, so it gets a stretch at a time.
  // A stretch's last character may go on into the next, and is looked at again with that.
  for (const [next] of word.matchAll(/.{1,1000}/gsu)) {
    const stretch = (characters.pop() ?? "") + next;
    for (const { segment } of segmenter.segment(stretch)) characters.push(segment);
  }
  return characters;
}
