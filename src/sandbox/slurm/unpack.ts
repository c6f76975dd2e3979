import { createWriteStream, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { extract, type Extract } from "tar-stream";
import { Fault } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { clip, formatBytes, grouped } from "../../core/text.ts";

const RETURNED = ["work", "io"];
const MOST_BYTES = 16 * LIMITS.stateBytes;
const MOST_ENTRIES = 50 * LIMITS.items;

/**
 * Unpacks what a node sends back, beside the task's tree. An archive that is cut short fails its
 * checksum, and so cannot pass for deleted files. Gives the means to put it in the tree's place.
 */
export async function unpack(archive: AsyncIterable<Buffer>, dir: string): Promise<() => void> {
  const landing = join(dir, "returned");
  rmSync(landing, { recursive: true, force: true });
  for (const name of RETURNED) mkdirSync(join(landing, name), { recursive: true });

  const entries = extract();
  const reading = pipeline(archive, createGunzip(), entries);
  reading.catch(() => undefined);
  await writeEntries(entries, landing);
  await reading;
  return () => {
    for (const name of RETURNED) {
      rmSync(join(dir, name), { recursive: true });
      renameSync(join(landing, name), join(dir, name));
    }
  };
}

/** Links are made last, once every folder is a real one, so nothing is written through a link. */
async function writeEntries(entries: Extract, landing: string): Promise<void> {
  const links: [target: string, path: string][] = [];
  let [bytes, count] = [0, 0];
  for await (const entry of entries) {
    const { name, type, linkname, size = 0, mode = 0 } = entry.header;
    const path = join(landing, checked(name));
    if ((bytes += size) > MOST_BYTES || ++count > MOST_ENTRIES) {
      const most = `${formatBytes(MOST_BYTES)} or ${grouped(MOST_ENTRIES)} files`;
      throw new Fault(`the agent left over ${most} in its tree. Have it build in /tmp`);
    }
    mkdirSync(type === "directory" ? path : dirname(path), { recursive: true });
    if (type === "file") {
      await pipeline(entry, createWriteStream(path, { flags: "wx", mode: (mode & 0o755) | 0o600 }));
      continue;
    }
    if (type === "symlink") links.push([linkname ?? "", path]);
    else if (type !== "directory") {
      throw new Fault(
        `the agent left a special file at ${quoted(name)}. Only plain files are taken`,
      );
    }
    entry.resume();
  }
  for (const [target, path] of links) symlinkSync(target, path);
}

function checked(name: string): string {
  const [top = "", ...below] = name.split("/");
  if (name.includes("\uFFFD")) {
    throw new Fault(`the agent left a file whose name is not UTF-8, at ${quoted(name)}`);
  }
  if (Buffer.byteLength(name) > 2 * LIMITS.pathBytes) {
    throw new Fault(`the agent made folders too deep, under ${quoted(name)}`);
  }
  if (RETURNED.includes(top) && !below.includes("..")) return name;
  throw new Fault(`the node sent back ${quoted(name)}, which is outside the task's tree`);
}

function quoted(name: string): string {
  return JSON.stringify(clip(name.replace(/^work\//, ""), 200));
}
