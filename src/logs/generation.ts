import { constants, readdirSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, unlessAbsent } from "../core/errors.ts";
import { byText } from "../core/text.ts";

/** One file of a log: the live one, or one that rotation has put aside. */
export interface Generation {
  path: string;
  inode: number;
  modifiedMs: number;
  /** On disk, which for a compressed one is less than it holds. */
  size: number;
}

export function generationAt(path: string): Generation | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  return { path, inode: stats.ino, modifiedMs: stats.mtimeMs, size: stats.size };
}

/** `x.log.1`, `x.log.2.gz`, `x.log-20270301` and the like, oldest first. */
export function rotatedFrom(live: string): Generation[] {
  const name = basename(live);
  const entries = unlessAbsent(() => readdirSync(dirname(live), { withFileTypes: true }));
  const names = (entries ?? [])
    .filter((entry) => entry.isFile() && entry.name.startsWith(name))
    .map((entry) => entry.name.slice(name.length))
    .filter((ending) => /^([._-]\d[\d_.:T-]*|\.old)(\.gz)?$/.test(ending));
  // While gzip is at work, both forms are there and only the plain one is whole.
  const whole = names.filter(
    (ending) => !(ending.endsWith(".gz") && names.includes(ending.slice(0, -3))),
  );
  const age = ({ path }: Generation): number =>
    Number(/^\.(\d{1,4})(\.gz)?$/.exec(path.slice(live.length))?.[1] ?? 0);
  return whole
    .flatMap((ending) => generationAt(live + ending) ?? [])
    .sort((a, b) =>
      age(a) && age(b) ? age(b) - age(a) : a.modifiedMs - b.modifiedMs || byText(a.path, b.path),
    );
}

/** Up to `length` bytes of what it holds, from `offset`. */
export async function readRange(
  { path }: Generation,
  offset: number,
  length: number,
): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    if (path.endsWith(".gz")) {
      const packed = file.createReadStream({ autoClose: false });
      return await cut(
        pipeline(packed, createGunzip(), () => undefined),
        offset,
        length,
      );
    }
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

async function cut(stream: Readable, offset: number, length: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let position = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      if (position + chunk.length > offset) {
        parts.push(chunk.subarray(Math.max(offset - position, 0), offset + length - position));
      }
      position += chunk.length;
      if (position >= offset + length) break;
    }
  } catch (error) {
    // Of a damaged archive, what could be unpacked is all that there will ever be.
    if (!codeOf(error)?.startsWith("Z_")) throw error;
  }
  return Buffer.concat(parts);
}
