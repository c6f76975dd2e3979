export interface Secrets {
  /** Throws a Fault that says how to set a missing one. */
  get(name: string): string;
  /** Replaces each value handed out so far with `[NAME]`, in data from outside. */
  mask(text: string): string;
  /** As `mask`, for an error's words, where even a very short value is replaced. */
  maskError(text: string): string;
}

/** The forms in which a value turns up: as it is, in an address, and in JSON. */
export function spellingsOf(value: string): string[] {
  return [value, ...keysInAddress(value)].flatMap((form) => {
    const encoded = encodeURIComponent(form);
    // A query escapes the apostrophe too.
    return [form, encoded, encoded.replaceAll("'", "%27"), JSON.stringify(form).slice(1, -1)];
  });
}

/** For a server's complaint about an address that is secret: servers like to quote parts of it. */
export function withoutAddress(text: string, url: URL): string {
  const parts = partsOf(url).filter((part) => part.length > 3);
  return parts.reduce((words, part) => words.replaceAll(part, "…"), text);
}

/** What opens the door even without the host. Plain words are left, since data has them too. */
function keysInAddress(value: string): string[] {
  const url = /^https?:/.test(value) ? URL.parse(value) : null;
  if (!url) return [];
  const keys = partsOf(url).filter(looksLikeKey);
  return url.search === "" ? keys : [url.pathname + url.search, ...keys];
}

/** A UUID, or a long unbroken run with digits among its letters or a jumble of cases. */
function looksLikeKey(part: string): boolean {
  const runs = part.match(/[a-z\d]{12,}/gi) ?? [];
  const jumbled = runs.some((run) => /\d[a-zA-Z]|[a-zA-Z]\d|([a-z][A-Z].*){3}/.test(run));
  return jumbled || /[\da-f]{8}(-[\da-f]{4}){4}/i.test(part);
}

function partsOf({ pathname, search, searchParams, password }: URL): string[] {
  const sent = search.split(/[?&][^=&]*=/);
  return [...pathname.split("/"), ...searchParams.values(), ...sent, password];
}
