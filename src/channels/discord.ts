import type { Service } from "./service.ts";

const SUPPRESS_EMBEDS = 4;
const MARKUP = /[\\*_~`|<>[\]#]/g;

const ADDRESS = /(https?:\/\/(?:[^\s<>()\\`|*]|\([^\s<>()\\`|*]*\))+)/;
const BRACKET = /[[\]]/g;

/** A backslash would become part of a bare address, so there only brackets change, to `%5B`. */
function escape(text: string): string {
  return text
    .split(ADDRESS)
    .map((part, index) =>
      index % 2 === 1 ? part.replace(BRACKET, encodeURIComponent) : part.replace(MARKUP, "\\$&"),
    )
    .join("");
}

export const discord: Service = {
  limit: 2000,
  size: (text) => text.replace(BRACKET, "%5B").replace(MARKUP, "\\$&").length,
  request: ({ text }) => ({
    // Without this, Discord answers before it knows whether it has kept the message.
    query: { wait: "true" },
    body: { content: escape(text), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS },
  }),
};
