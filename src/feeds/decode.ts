import { Fault } from "../core/errors.ts";
import { clip } from "../core/text.ts";

const MARKS: Record<string, string> = { efbb: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** In the encoding that it declares: by its first bytes, its header, or its XML declaration. */
export function decodeBody(body: Buffer, contentType = ""): string {
  const label =
    MARKS[body.toString("hex", 0, 2)] ??
    /charset\s*=\s*"?([\w.:-]+)/i.exec(contentType)?.[1] ??
    /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)/.exec(body.toString("latin1", 0, 200))?.[1] ??
    "utf-8";
  try {
    // Without `stream`, some versions of Node read windows-1252 as Latin-1.
    const decoder = new TextDecoder(label);
    return decoder.decode(body, { stream: true }) + decoder.decode();
  } catch {
    throw new Fault(`the reply declares the unknown encoding "${clip(label, 40)}"`);
  }
}
