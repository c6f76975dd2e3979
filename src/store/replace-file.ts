import { mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Fault } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";

/**
 * Replaces one file that is no part of a commit: a report, a unit, a secret. write-file-atomic
 * takes a short write for success, so it writes under another name and the size is checked first.
 */
export function replaceFile(path: string, content: string, mode?: number): void {
  const draft = `${path}.${randomHex(8)}`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileAtomic.sync(draft, content, { mode });
    if (statSync(draft).size !== Buffer.byteLength(content)) {
      throw new Fault(`${path} could not be written whole. Free some disk space, then try again`);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
