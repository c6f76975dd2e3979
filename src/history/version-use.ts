import type { Root } from "../store/root.ts";
import { readAppend, wholePath } from "../store/versions.ts";
import { Chain, lastNumber, soundRecords } from "./chain.ts";

const STORED = /^versions\/([0-9a-f]{64})/;

/** Which stored versions are still needed, by the ledger. Throws if that is damaged. */
export class VersionUse {
  private readonly chain: Chain;
  private readonly needed = new Set<string>();
  /** Paths, in the order of their storing. */
  private readonly stored = new Set<string>();

  constructor(
    private readonly root: Root,
    cutoffMs: number,
  ) {
    this.chain = new Chain(root);
    const committed = new Map<string, string | null>();
    for (const { at, changes } of soundRecords(this.chain, lastNumber(root))) {
      const recent = Date.parse(at) >= cutoffMs;
      for (const { path, before, after } of changes) {
        if (STORED.test(path)) {
          this.stored.delete(path);
          if (after !== null) this.stored.add(path);
        } else if (path.startsWith("state/")) {
          // A hand edit replaced the last committed version at some time up to this commit.
          if (recent) this.need(committed.get(path), before, after);
          committed.set(path, after);
        }
      }
    }
    for (const [path, hash] of committed) this.need(hash, root.hash(path));
  }

  /**
   * Newest first, so that an append goes before what it extends. One that outlived its base would
   * pass for a stored version, and a commit of that content would not store it again.
   */
  unneeded(): string[] {
    return [...this.stored].reverse().filter((path) => !this.needs(path));
  }

  needs(path: string): boolean {
    return this.needed.has(STORED.exec(path)?.[1] ?? "");
  }

  /** Takes in what has been committed since, up to this record. */
  catchUp(last: number): void {
    for (const { changes } of soundRecords(this.chain, last)) {
      for (const { path, before, after } of changes) {
        if (path.startsWith("state/")) this.need(before, after);
      }
    }
  }

  private need(...hashes: (string | null | undefined)[]): void {
    for (let hash of hashes) {
      while (hash && !this.needed.has(hash)) {
        this.needed.add(hash);
        hash = this.root.has(wholePath(hash)) ? undefined : readAppend(this.root, hash)?.base;
      }
    }
  }
}
