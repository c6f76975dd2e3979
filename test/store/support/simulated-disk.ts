// A filesystem in memory that knows what has been synced. It promises less than ext4 or XFS do:
//
// - A file's bytes are durable once the file is synced. Of the rest, a power cut keeps any prefix,
//   perhaps followed by zeros.
// - A change of names is durable once a folder that it touches is synced. Of the rest, a power cut
//   keeps any subset. Only changes to one name stay in order, and a rename is never split.
import { basename, dirname } from "node:path";
import type { Disk, FileFacts, OpenFile } from "../../../src/core/disk.ts";

interface FileNode {
  kind: "file";
  mode: number;
  bytes: Buffer;
  syncedBytes: number;
}

interface FolderNode {
  kind: "folder";
  mode: number;
  names: Map<string, number>;
  syncedNames: Map<string, number>;
}

/** One call's effect on names: a rename has two parts. Without a node, the name is removed. */
type NameChange = { folder: number; name: string; node?: number }[];

/** What a power cut spares of all that was not synced. */
export interface Luck {
  keepsName(index: number): boolean;
  keepsBytes(unsynced: Buffer): Buffer;
}

export function systemError(code: string, path: string) {
  return Object.assign(new Error(`${code}: ${path}`), { code, path, syscall: "simulated" });
}

export class SimulatedDisk implements Disk {
  private nodes: (FileNode | FolderNode)[] = [emptyFolder(0o755)];
  private unsynced: NameChange[] = [];

  get unsyncedNames() {
    return this.unsynced.length;
  }

  /** What the next process would find if every process were killed now. */
  copy() {
    const copy = new SimulatedDisk();
    copy.unsynced = [...this.unsynced];
    copy.nodes = this.nodes.map((node) =>
      node.kind === "file"
        ? { ...node }
        : { ...node, names: new Map(node.names), syncedNames: new Map(node.syncedNames) },
    );
    return copy;
  }

  afterPowerCut(luck: Luck) {
    const disk = this.copy();
    disk.persist((_, index) => luck.keepsName(index));
    disk.unsynced = [];
    for (const node of disk.nodes) {
      if (node.kind === "folder") node.names = new Map(node.syncedNames);
      else if (node.syncedBytes < node.bytes.length) {
        const spared = luck.keepsBytes(node.bytes.subarray(node.syncedBytes));
        node.bytes = Buffer.concat([node.bytes.subarray(0, node.syncedBytes), spared]);
        node.syncedBytes = node.bytes.length;
      }
    }
    return disk;
  }

  stat(path: string): FileFacts | undefined {
    const node = this.find(path);
    const size = node?.kind === "file" ? node.bytes.length : 0;
    return node && { kind: node.kind, size, mode: node.mode, device: 1 };
  }

  list(path: string) {
    const node = this.find(path);
    if (node?.kind !== "folder") return [];
    return [...node.names].map(([name, id]) => ({ name, kind: this.nodes[id].kind }));
  }

  read(path: string, offset = 0, length = Infinity) {
    const node = this.find(path);
    if (node?.kind === "folder") throw systemError("EISDIR", path);
    return node?.bytes.subarray(offset, offset + length);
  }

  canWrite(path: string) {
    return this.find(path) !== undefined;
  }

  create(path: string, mode = 0o644) {
    const file: FileNode = { kind: "file", mode, bytes: Buffer.alloc(0), syncedBytes: 0 };
    this.change([{ ...this.vacant(path), node: this.nodes.push(file) - 1 }]);
    return opened(file);
  }

  append(path: string) {
    const node = this.find(path);
    if (node?.kind === "folder") throw systemError("EISDIR", path);
    return node ? opened(node) : this.create(path);
  }

  makeFolder(path: string, mode = 0o755) {
    this.change([{ ...this.vacant(path), node: this.nodes.push(emptyFolder(mode)) - 1 }]);
  }

  syncFolder(path: string) {
    const id = this.folderAt(path);
    this.persist((change) => change.some(({ folder }) => folder === id));
  }

  link(from: string, to: string) {
    const { node } = this.taken(from);
    this.change([{ ...this.vacant(to), node }]);
  }

  rename(from: string, to: string) {
    const { node, ...source } = this.taken(from);
    const { node: replaced, ...target } = this.place(to);
    if (this.find(to)?.kind === "folder") throw systemError("EISDIR", to);
    if (replaced !== node) this.change([source, { ...target, node }]);
  }

  removeFile(path: string) {
    const { node, ...place } = this.taken(path);
    if (this.nodes[node].kind === "folder") throw systemError("EISDIR", path);
    this.change([place]);
  }

  removeFolder(path: string) {
    if (this.folder(this.folderAt(path)).names.size > 0) throw systemError("ENOTEMPTY", path);
    this.change([{ ...this.taken(path), node: undefined }]);
  }

  private change(change: NameChange) {
    for (const part of change) setName(this.folder(part.folder).names, part);
    this.unsynced.push(change);
  }

  /** Makes the chosen changes durable, with all earlier ones to the same names. */
  private persist(chosen: (change: NameChange, index: number) => boolean) {
    const names = new Set<string>();
    const durable = new Set<NameChange>();
    for (const [index, change] of [...this.unsynced.entries()].reverse()) {
      const keys = change.map(({ folder, name }) => `${folder}/${name}`);
      if (!chosen(change, index) && !keys.some((key) => names.has(key))) continue;
      durable.add(change);
      for (const key of keys) names.add(key);
    }
    for (const part of [...durable].reverse().flat()) {
      setName(this.folder(part.folder).syncedNames, part);
    }
    this.unsynced = this.unsynced.filter((change) => !durable.has(change));
  }

  private resolve(path: string): number | "ENOENT" | "ENOTDIR" {
    let id: number | undefined = 0;
    for (const name of path.split("/")) {
      if (name === "") continue;
      const node: FileNode | FolderNode = this.nodes[id];
      if (node.kind === "file") return "ENOTDIR";
      id = node.names.get(name);
      if (id === undefined) return "ENOENT";
    }
    return id;
  }

  private find(path: string) {
    const id = this.resolve(path);
    return typeof id === "number" ? this.nodes[id] : undefined;
  }

  private folder(id: number) {
    return this.nodes[id] as FolderNode;
  }

  private folderAt(path: string) {
    const id = this.resolve(path);
    if (typeof id === "string") throw systemError(id, path);
    if (this.nodes[id].kind === "file") throw systemError("ENOTDIR", path);
    return id;
  }

  private place(path: string) {
    const [folder, name] = [this.folderAt(dirname(path)), basename(path)];
    return { folder, name, node: this.folder(folder).names.get(name) };
  }

  private vacant(path: string) {
    const place = this.place(path);
    if (place.node !== undefined) throw systemError("EEXIST", path);
    return place;
  }

  private taken(path: string) {
    const { node, ...place } = this.place(path);
    if (node === undefined) throw systemError("ENOENT", path);
    return { ...place, node };
  }
}

function emptyFolder(mode: number): FolderNode {
  return { kind: "folder", mode, names: new Map(), syncedNames: new Map() };
}

function setName(names: Map<string, number>, { name, node }: NameChange[number]) {
  if (node === undefined) names.delete(name);
  else names.set(name, node);
}

function opened(file: FileNode): OpenFile {
  return {
    write(bytes) {
      file.bytes = Buffer.concat([file.bytes, bytes]);
      return bytes.length;
    },
    sync: () => void (file.syncedBytes = file.bytes.length),
    close: () => undefined,
  };
}
