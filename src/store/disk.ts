import fs from "node:fs";
import type { Disk, FileKind, OpenFile } from "../core/disk.ts";
import { unlessAbsent } from "../core/errors.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, W_OK } = fs.constants;

/** The real filesystem. Only a root that will be thrown away may do without `durable`. */
export function localDisk({ durable } = { durable: true }): Disk {
  function open(path: string, flags: string, mode?: number): OpenFile {
    const descriptor = fs.openSync(path, flags, mode);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    return {
      write: (bytes) => naming(path, () => fs.writeSync(descriptor, bytes)),
      sync: () => naming(path, () => void (durable && fs.fdatasyncSync(descriptor))),
      close: () => fs.closeSync(descriptor),
    };
  }

  return {
    stat(path) {
      const stats = lookAt(path);
      if (!stats) return undefined;
      return { kind: kindOf(stats), size: stats.size, mode: stats.mode & 0o777, device: stats.dev };
    },
    list: (path) =>
      (unlessAbsent(() => fs.readdirSync(path, { withFileTypes: true })) ?? []).map((entry) => ({
        name: entry.name,
        kind: kindOf(entry),
      })),
    read: (path, offset = 0, length = Infinity) =>
      // An exception costs ten times as much as this look.
      lookAt(path) && readPart(path, offset, length),
    canWrite(path) {
      try {
        fs.accessSync(path, W_OK);
        return true;
      } catch {
        return false;
      }
    },
    create: (path, mode) => open(path, "wx", mode),
    append: (path) => open(path, "a"),
    makeFolder: (path, mode) => fs.mkdirSync(path, mode),
    syncFolder: (path) => void (durable && reading(path, fs.fsyncSync, O_RDONLY | O_DIRECTORY)),
    link: fs.linkSync,
    rename: fs.renameSync,
    removeFile: fs.unlinkSync,
    removeFolder: fs.rmdirSync,
  };
}

function lookAt(path: string): fs.Stats | undefined {
  return unlessAbsent(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}

function readPart(path: string, offset: number, length: number): Buffer | undefined {
  return unlessAbsent(() =>
    reading(
      path,
      (descriptor) => {
        const wanted = Math.min(length, Math.max(fs.fstatSync(descriptor).size - offset, 0));
        const buffer = Buffer.allocUnsafe(wanted);
        let filled = 0;
        for (let count = -1; filled < wanted && count !== 0; filled += count) {
          count = fs.readSync(descriptor, buffer, filled, wanted - filled, offset + filled);
        }
        return buffer.subarray(0, filled);
      },
      O_RDONLY | O_NOFOLLOW | O_NONBLOCK,
    ),
  );
}

function reading<T>(path: string, use: (descriptor: number) => T, flags: number): T {
  const descriptor = fs.openSync(path, flags);
  try {
    return naming(path, () => use(descriptor));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Errors from a descriptor do not say which file it was. */
function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw Object.assign(error as Error, { path });
  }
}

function kindOf(entry: fs.Stats | fs.Dirent): FileKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "folder";
  return entry.isSymbolicLink() ? "link" : "other";
}
