import { Parser } from "htmlparser2";

/** Far more markup than a summary's words need, and little enough that no nesting is slow. */
const MOST_MARKUP = 32 * 1024;

const UNREAD = /^(script|style)$/;
const BREAKING = /^(p|div|br|li|tr|td|th|h\d|blockquote|pre|hr)$/;

/** The words of a piece of HTML. */
export function plainText(html = ""): string {
  let text = "";
  let hidden = false;
  const edge = (name: string, opening: boolean): void => {
    if (UNREAD.test(name)) hidden = opening;
    if (BREAKING.test(name)) text += " ";
  };
  new Parser({
    onopentagname: (name) => edge(name, true),
    onclosetag: (name) => edge(name, false),
    ontext: (words) => void (text += hidden ? "" : words),
  }).end(html.slice(0, MOST_MARKUP));
  return text;
}

/** Publishers escape titles twice, but a `<` or a bare `&` in one is as likely to be text. */
export function decodeEntities(text = ""): string {
  return text.replace(/&#?\w+;/g, (entity) => plainText(entity));
}
