import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { formatBytes, grouped } from "../core/text.ts";

const GIB = 1024 ** 3;
const LEAST_SHARE = 0.1;
const ENOUGH_BYTES = 2 * GIB;
const ENOUGH_FILES = 100_000;

/** How much room a folder's filesystem has. It is low under a tenth, unless that is still a lot. */
export function spaceAt(dir: string): { low: boolean; detail: string } {
  while (!existsSync(dir)) dir = dirname(dir);
  const { bsize, blocks, bavail, files, ffree } = statfsSync(dir);
  // A root is many small files, so inodes can run out first.
  if (ffree < Math.min(files * LEAST_SHARE, ENOUGH_FILES)) {
    return { low: true, detail: `the disk at ${dir} has room for ${grouped(ffree)} more files` };
  }
  const low = bavail * bsize < Math.min(blocks * bsize * LEAST_SHARE, ENOUGH_BYTES);
  return { low, detail: `the disk at ${dir} has ${formatBytes(bavail * bsize)} free` };
}
