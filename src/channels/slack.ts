import type { Service } from "./service.ts";

/** Every mention and labelled link is written between < and >, so none survives this. */
function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export const slack: Service = {
  limit: 4000,
  size: (text) => escape(text).length,
  request: ({ text }) => ({
    body: {
      text: escape(text),
      mrkdwn: false,
      parse: "none",
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    },
  }),
};
