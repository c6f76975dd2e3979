import type { Service } from "./service.ts";

const SUPPRESS_EMBEDS = 4;
const MARKUP = /[\\*_~`|<>[\]#]/g;

/** A bare address stays as it is, since a backslash would become part of it. */
function escape(text: string): string {
  return text
    .split(/(https?:\/\/[^\s<>[\]()\\`|*]+)/)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(MARKUP, "\\$&")))
    .join("");
}

export const discord: Service = {
  limit: 2000,
  size: (text) => text.replace(MARKUP, "\\$&").length,
  request: ({ text }) => ({
    // Without this, Discord answers before it knows whether it has kept the message.
    query: { wait: "true" },
    body: { content: escape(text), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS },
  }),
};
