// Words from an agent or an issue stay words on the forge: no markup, no link, no ping, and no
// "fixes #7" to close someone else's issue.
import { clip, inert, oneLine } from "../core/text.ts";

const LONGEST_TITLE = 200;
/** GitHub takes 65,536 characters, and escaping can double a text. */
const LONGEST_BODY = 30_000;
const WORD_JOINER = "\u2060";

export function plainTitle(text: string): string {
  return clip(unlinked(oneLine(text)), LONGEST_TITLE);
}

export function plainMarkdown(text: string): string {
  return unlinked(clip(text.trim(), LONGEST_BODY))
    .replace(/[\\`*_[\]<>#|~&$]/g, "\\$&")
    .replace(/^([ \t]*)(?=[=/]|--)/gm, `$1${WORD_JOINER}`);
}

function unlinked(text: string): string {
  return inert(text).replace(
    /@(?=\w)|[#!](?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi,
    `$&${WORD_JOINER}`,
  );
}
