import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { asFault, messageOf, unlessAbsent } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { decodeText, formatBytes, NOT_UTF8 } from "../core/text.ts";
import { Place, type Problems } from "./problems.ts";

/** A file of the rig, with plain newlines. Undefined, after a complaint, if it is unusable. */
export function readSource(rigDir: string, file: string, problems: Problems): string | undefined {
  const { complain } = Place.inText(problems, file);
  const path = join(rigDir, file);
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return complain("this is not a plain file. Replace it with one");
    if (stats.size > LIMITS.sourceBytes) {
      return complain(`the file is over ${formatBytes(LIMITS.sourceBytes)}. Split or shorten it`);
    }
    const text = decodeText(readFileSync(path));
    // UTF-16 without its mark passes for UTF-8 that is full of NULs.
    if (text === undefined || text.includes("\0")) return complain(`the file ${NOT_UTF8}`);
    return text.replace(/\r\n?/g, "\n");
  } catch (error) {
    return complain(asFault(error)?.message ?? messageOf(error));
  }
}

/** The paths of the files under one of the rig's folders, sorted; none if there is no folder. */
export function listSources(rigDir: string, folder: string): string[] {
  const entries = unlessAbsent(() => readdirSync(join(rigDir, folder), { withFileTypes: true }));
  return (entries ?? [])
    .flatMap((entry) =>
      entry.isDirectory()
        ? listSources(rigDir, `${folder}/${entry.name}`).map((path) => `${entry.name}/${path}`)
        : [entry.name],
    )
    .sort();
}
