import { promisify } from "node:util";
import { codeOf, Fault, messageOf } from "../core/errors.ts";
import type { HttpReply } from "../core/http.ts";
import { formatBytes } from "../core/text.ts";

export async function decompress(
  reply: HttpReply,
  host: string,
  maxBytes: number,
): Promise<HttpReply> {
  const encoding = reply.headers["content-encoding"]?.toLowerCase() ?? "";
  if (reply.body.length === 0 || !/^(br|gzip|x-gzip|deflate)$/.test(encoding)) return reply;

  const { brotliDecompress, unzip } = await import("node:zlib");
  const expand = encoding === "br" ? promisify(brotliDecompress) : promisify(unzip);
  try {
    return { ...reply, body: await expand(reply.body, { maxOutputLength: maxBytes }) };
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(host, maxBytes);
    const cutShort = codeOf(error) === "Z_BUF_ERROR";
    const message = `${host}: the reply is not valid ${encoding} (${messageOf(error)})`;
    throw new Fault(message, { passing: cutShort, inDoubt: true });
  }
}

export function tooLarge(host: string, maxBytes: number): Fault {
  const message = `${host}: the reply is larger than the limit of ${formatBytes(maxBytes)}`;
  return new Fault(message, { inDoubt: true });
}
