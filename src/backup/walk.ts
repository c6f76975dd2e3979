import { type Dirent, opendirSync, readlinkSync } from "node:fs";
import { unlessAbsent } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Folder } from "../store/folder.ts";

/** Every file, link and folder below a folder, each before what it holds, in flat memory. */
export function* walk(
  root: Folder,
  folder: string,
  wanted: (path: string) => boolean = () => true,
): Generator<{ path: string; entry: Dirent }, void> {
  const listing = unlessAbsent(() => opendirSync(root.path(folder), { bufferSize: 256 }));
  try {
    for (let entry = listing?.readSync(); entry; entry = listing?.readSync()) {
      const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
      if (!wanted(path)) continue;
      if (entry.isFile() || entry.isSymbolicLink() || entry.isDirectory()) yield { path, entry };
      if (entry.isDirectory()) yield* walk(root, path, wanted);
    }
  } finally {
    listing?.closeSync();
  }
}

export function countFiles(root: Folder): number {
  let count = 0;
  for (const { entry } of walk(root, "")) if (entry.isFile()) count += 1;
  return count;
}

/** The same for two roots only if their state, memory and conflicts are. Zero if there are none. */
export function stateDigest(root: Folder): bigint {
  let sum = 0n;
  for (const folder of ["state", "memory", "conflicts"]) {
    for (const { path, entry } of walk(root, folder)) {
      if (entry.isDirectory()) continue;
      const content = entry.isFile() ? root.hash(path) : readlinkSync(root.path(path));
      sum += BigInt(`0x${sha256(`${path}\0${content}`)}`);
    }
  }
  return sum;
}
