import { parseFeed as parseAny } from "feedsmith";
import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { clip, oneLine } from "../core/text.ts";
import { instant } from "./instant.ts";
import { decodeEntities, plainText } from "./plain-text.ts";

export type FeedItem = {
  id: string;
  title: string;
  link: string;
  summary: string;
  /** ISO, in UTC. */
  published: string | null;
};

type Feed = ReturnType<typeof parseAny<string>>;
/** `bases` are the `xml:base` values around its link, from the outermost in. */
type Entry = Partial<Record<keyof FeedItem, string>> & { bases?: (string | undefined)[] };

const LONGEST_TITLE = 500;
const LONGEST_SUMMARY = 2000;

/** RSS, Atom or JSON Feed. `url` is what relative links start from. */
export function parseFeed(text: string, url: string): FeedItem[] {
  return entriesOf(parse(text)).map((entry) => {
    const title = clip(oneLine(entry.title ?? ""), LONGEST_TITLE);
    const summary = clip(oneLine(entry.summary ?? ""), LONGEST_SUMMARY);
    const base = (entry.bases ?? []).reduce<string>(
      (outer, inner) => (inner && URL.parse(inner, outer)?.href) || outer,
      url,
    );
    const address = entry.link ? URL.parse(entry.link, base) : URL.parse(entry.id ?? "");
    const link = address && /^https?:$/.test(address.protocol) ? address.href : "";
    const id = entry.id || link || sha256(`${title}\n${summary}`).slice(0, 32);
    return { id, title, link, summary, published: instant(entry.published) };
  });
}

function parse(text: string): Feed {
  try {
    // The library takes what it can from XML that stops between two tags.
    if (/^\s*</.test(text) && !/<\/(\w+:)?(rss|feed|RDF)\s*>/i.test(text))
      throw new SyntaxError("cut off");
    return parseAny(text);
  } catch {
    const page = /^\s*<(!doctype html|html)/i.test(text);
    const found = page ? "a web page, not a feed" : "not a whole RSS, Atom or JSON feed";
    throw new Fault(`the reply is ${found}. Check the address`);
  }
}

function entriesOf({ format, feed }: Feed): Entry[] {
  switch (format) {
    case "rss":
    case "rdf":
      return (feed.items ?? []).map((item) => ({
        id: "guid" in item ? item.guid?.value : "rdf" in item ? item.rdf?.about : undefined,
        title: decodeEntities(item.title),
        link: item.link,
        bases: [feed.xml?.base, item.xml?.base],
        summary: plainText(item.description ?? item.content?.encoded),
        published: ("pubDate" in item ? item.pubDate : undefined) ?? item.dc?.dates?.[0],
      }));
    case "atom":
      return (feed.entries ?? []).map((entry) => ({
        id: entry.id,
        title: atomText(entry.title),
        link: entry.links?.find(({ rel = "alternate" }) => rel === "alternate")?.href,
        bases: [feed.xml?.base, entry.xml?.base],
        summary: atomText(entry.summary ?? entry.content),
        published: entry.published ?? entry.updated,
      }));
    case "json":
      return (feed.items ?? []).map((item) => ({
        id: item.id,
        title: item.title,
        link: item.url ?? item.external_url,
        summary: item.summary ?? item.content_text ?? plainText(item.content_html),
        published: item.date_published ?? item.date_modified,
      }));
  }
}

function atomText(text: { value?: string; type?: string } | undefined): string | undefined {
  return text?.type?.includes("html") ? plainText(text.value) : text?.value;
}
