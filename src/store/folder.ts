import { createHash } from "node:crypto";
import type { Disk, FileFacts, FileKind, OpenFile } from "../core/disk.ts";
import { codeOf, Fault } from "../core/errors.ts";
import { lineage } from "../policy/path.ts";

const CHUNK_BYTES = 256 * 1024;

export type Content = string | Uint8Array;

/** A folder on a disk, addressed by relative paths. `""` is the folder itself. */
export class Folder {
  constructor(
    readonly disk: Disk,
    readonly dir: string,
  ) {}

  path(relative: string): string {
    return relative === "" ? this.dir : `${this.dir}/${relative}`;
  }

  stat(path: string): FileFacts | undefined {
    return this.disk.stat(this.path(path));
  }

  has(path: string): boolean {
    return this.stat(path) !== undefined;
  }

  list(path: string): { name: string; kind: FileKind }[] {
    return this.disk.list(this.path(path));
  }

  names(path: string): string[] {
    return this.list(path)
      .map(({ name }) => name)
      .sort();
  }

  read(path: string, offset?: number, length?: number): Buffer | undefined {
    return this.disk.read(this.path(path), offset, length);
  }

  /** One of cronrig's own files, whose shape is taken on trust. */
  readJson<Value>(path: string, bytes = this.read(path)): Value | undefined {
    try {
      return bytes && (JSON.parse(bytes.toString()) as Value);
    } catch {
      throw new Fault(`${this.path(path)} is damaged. Put back a copy from a backup`);
    }
  }

  /** A file of any size, in flat memory. */
  *chunks(path: string): Generator<Buffer, void> {
    for (let offset = 0; ; offset += CHUNK_BYTES) {
      const chunk = this.read(path, offset, CHUNK_BYTES);
      if (chunk) yield chunk;
      if (chunk?.length !== CHUNK_BYTES) return;
    }
  }

  /** Null if there is nothing of that name, and its kind if it is no plain file. */
  hash(path: string): string | null {
    const kind = this.stat(path)?.kind;
    if (kind !== "file") return kind ?? null;
    const hash = createHash("sha256");
    for (const chunk of this.chunks(path)) hash.update(chunk);
    return hash.digest("hex");
  }

  /** Writes a new file whole and syncs it. Its name is durable only once its folder is synced. */
  create(path: string, parts: Iterable<Content>, mode?: number): void {
    const file = this.disk.create(this.path(path), mode);
    try {
      for (const part of parts) writeAll(file, part);
      file.sync();
    } finally {
      file.close();
    }
  }

  makeFolders(path: string): void {
    if (path === "" || this.has(path)) return;
    this.makeFolders(parentOf(path));
    tolerate(["EEXIST"], () => this.disk.makeFolder(this.path(path)));
  }

  sync(path: string): void {
    this.disk.syncFolder(this.path(path));
  }

  /** Makes these files' names durable, whoever created the folders that lead to them. */
  syncWayTo(paths: string[]): void {
    this.syncFolders(paths.flatMap(lineage).map(parentOf));
  }

  /** Each once. One that was removed or replaced by hand has nothing left to sync. */
  syncFolders(paths: string[]): void {
    for (const path of new Set(paths)) tolerate(["ENOENT", "ENOTDIR"], () => this.sync(path));
  }

  rename(from: string, to: string): void {
    this.disk.rename(this.path(from), this.path(to));
  }

  /** False if the new name exists. */
  link(from: string, to: string): boolean {
    return tolerate(["EEXIST"], () => this.disk.link(this.path(from), this.path(to)));
  }

  remove(path: string): void {
    tolerate(["ENOENT"], () => this.disk.removeFile(this.path(path)));
  }

  /** False if someone added to it meanwhile. */
  removeFolder(path: string): boolean {
    for (const { name, kind } of this.list(path)) {
      if (kind === "folder") this.removeFolder(`${path}/${name}`);
      else this.remove(`${path}/${name}`);
    }
    return (
      tolerate(["ENOENT", "ENOTEMPTY"], () => this.disk.removeFolder(this.path(path))) ||
      !this.has(path)
    );
  }
}

/** A nearly full disk takes part of a write without an error; only the next write reports it. */
export function writeAll(file: OpenFile, content: Content): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let written = 0; written < bytes.length;) written += file.write(bytes.subarray(written));
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

/** False if the work failed with one of these codes. */
export function tolerate(codes: string[], work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (codes.includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}
