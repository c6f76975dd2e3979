import { Fault } from "../core/errors.ts";
import type { Http, HttpReply, HttpRequest } from "../core/http.ts";

const MOST_REDIRECTS = 5;

export interface Visit extends HttpRequest {
  /** Sent only to the first address's own origin. */
  privateHeaders: Record<string, string>;
  /** Throws for an address that may not be reached. It is asked before each request. */
  permit(url: URL): void;
}

/** Follows redirects, and gives the last reply with its address. */
export async function visit(http: Http, first: Visit): Promise<HttpReply & { url: URL }> {
  let { method, body } = first;
  let url = parseAddress(first.url);
  const { origin } = url;
  let trusted = true;
  for (let redirects = 0; ; redirects++) {
    first.permit(url);
    trusted &&= url.origin === origin;
    const headers = { ...first.headers, ...(trusted ? first.privateHeaders : {}) };
    const { signal, maxBytes } = first;
    const reply = await http({ url: url.href, method, headers, body, signal, maxBytes });

    const { location } = reply.headers;
    if (![301, 302, 303, 307, 308].includes(reply.status) || !location) return { ...reply, url };
    if (redirects === MOST_REDIRECTS) {
      throw new Fault(`${url.host} redirects more than ${MOST_REDIRECTS} times. Check the address`);
    }
    url = parseAddress(location, url);
    if (reply.status < 307 && method !== "HEAD") [method, body] = ["GET", undefined];
  }
}

export function parseAddress(text: string, base?: URL): URL {
  const url = URL.parse(text.trim(), base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const subject = base ? `${base.host} redirects to an address that` : "the address";
  throw new Fault(`${subject} does not start with http:// or https://. Correct the url`);
}
