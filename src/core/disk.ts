export type FileKind = "file" | "folder" | "link" | "other";

export interface FileFacts {
  kind: FileKind;
  size: number;
  mode: number;
  device: number;
}

export interface OpenFile {
  /** May take fewer bytes than it is given, and says how many. */
  write(bytes: Uint8Array): number;
  sync(): void;
  close(): void;
}

/**
 * All that the store asks of a filesystem, one system call to a method, so that tests can fail,
 * freeze or cut the power at each. Links are never followed. Errors carry Node's codes.
 */
export interface Disk {
  stat(path: string): FileFacts | undefined;
  /** Empty if there is no such folder. */
  list(path: string): { name: string; kind: FileKind }[];
  /** Undefined if there is no such file. */
  read(path: string, offset?: number, length?: number): Buffer | undefined;
  canWrite(path: string): boolean;
  /** Fails if the name exists. */
  create(path: string, mode?: number): OpenFile;
  /** Each write lands whole at the end, whoever else has the file open. */
  append(path: string): OpenFile;
  makeFolder(path: string, mode?: number): void;
  syncFolder(path: string): void;
  /** Fails if the new name exists. */
  link(from: string, to: string): void;
  rename(from: string, to: string): void;
  removeFile(path: string): void;
  /** Fails unless it is empty. */
  removeFolder(path: string): void;
}
