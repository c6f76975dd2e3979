import { type Json, parseJson } from "./json.ts";

/** A double holds every whole number of up to fifteen digits. */
const MAY_HAVE_ONE = /(?:^|[\s:,[-])\d{16}/;
const TOKENS = /\\.|"|-?\d[\d.eE+-]*/g;

/**
 * `parsed`, the value of the JSON `text`, with each whole number that parsing rounded given as the
 * text of its digits. Such numbers are ids, and two that were rounded could pass for one.
 */
export function keepLongNumbers(text: string, parsed: Json): Json {
  if (!MAY_HAVE_ONE.test(text)) return parsed;
  let inString = false;
  const quoted = text.replace(TOKENS, (token) => {
    if (token === '"') inString = !inString;
    const rounded = !inString && /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
    return rounded ? `"${token}"` : token;
  });
  return quoted.length === text.length ? parsed : (JSON.parse(quoted) as Json);
}

export function parseExactly(text: string): Json {
  return keepLongNumbers(text, parseJson(text));
}
