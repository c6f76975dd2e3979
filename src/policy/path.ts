import { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { clip } from "../core/text.ts";

const NAME_BYTES = 255;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/u;

/** The one spelling of a path under state/. Throws for one that could mean anything else. */
export function cleanPath(path: string): string {
  const flaw = flawIn(path);
  if (flaw) throw new Fault(`the path ${JSON.stringify(clip(path, 200))} ${flaw}`);
  return path.normalize("NFC");
}

export function flawIn(path: string): string | undefined {
  const names = path.normalize("NFC").split("/");
  if (path === "") return "is empty";
  if (Buffer.byteLength(path) > LIMITS.pathBytes) return `is over ${LIMITS.pathBytes} bytes long`;
  if (UNPRINTABLE.test(path)) return "holds a control character";
  if (path.includes("\\")) return "holds a backslash. Separate folders with /";
  if (path.startsWith("/")) return "is absolute. Paths are relative to the state folder";
  if (names.includes("..")) return 'climbs with "..". Paths stay inside the state folder';
  if (names.includes("") || names.includes(".")) return 'has an empty or "." part. Leave it out';
  if (names.some((name) => Buffer.byteLength(name) > NAME_BYTES)) {
    return `has a name over ${NAME_BYTES} bytes long`;
  }
  return undefined;
}

/** `a`, `a/b` and `a/b/c`, for `a/b/c`. */
export function lineage(path: string): string[] {
  return path.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
}
