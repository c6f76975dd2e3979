import { readlinkSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Clock } from "../core/clock.ts";
import type { Disk } from "../core/disk.ts";
import { Fault, UsageError } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";
import { prettyJson } from "../core/json.ts";
import { Folder, tolerate } from "./folder.ts";

/** Raise it, with a migration, for any change that an older release would misread. */
export const ROOT_FORMAT = 1;

const FOLDERS = [
  "state",
  "ledger",
  "staging",
  "versions",
  "runs",
  "jobs",
  "open",
  "spend",
  "locks",
];

/** What a new root may hold: state laid by hand, or the first file of a process that came first. */
const HARMLESS = /^(state|lost\+found|root\.json\..+)$/;

const MOST_LINKS = 40;

interface Identity {
  format: number;
  rig: string;
  /** The checkout that first used this as its default root. */
  checkout: string | null;
}

export interface RootOptions {
  disk: Disk;
  clock: Clock;
  dir: string;
  rig: string;
  /** The rig's git commit, for the ledger. */
  gitCommit: string | null;
  /** Given when the root was not asked for by name: then only one checkout may write to it. */
  checkout?: string;
  /** The channels to which each outcome is sent, as part of its commit. */
  subscribers?: string[];
  /** A name that no other process will choose. */
  uniqueName?: () => string;
}

/** A runtime root. docs/architecture.md maps its folders. */
export class Root extends Folder {
  readonly rig: string;
  readonly subscribers: string[];
  readonly clock: Clock;
  readonly gitCommit: string | null;
  readonly uniqueName: () => string;
  /** The highest ledger number that this process has seen. */
  knownRecord = 0;

  /** A root that does not exist yet reads as empty. */
  constructor(private readonly options: RootOptions) {
    super(options.disk, options.dir);
    this.rig = options.rig;
    this.subscribers = options.subscribers ?? [];
    this.clock = options.clock;
    this.gitCommit = options.gitCommit;
    this.uniqueName = options.uniqueName ?? (() => randomHex(8));
    if (!this.identity() && this.finishSwap()) this.identity();
  }

  /** Another root of the same rig, such as one that is being built to replace this. */
  sibling(dir: string): Root {
    return new Root({ ...this.options, dir, checkout: undefined });
  }

  /** Where the folder really is, if its path is a link. It need not exist. */
  realDir(): string {
    let { dir } = this;
    for (let hops = 0; this.disk.stat(dir)?.kind === "link"; hops++) {
      if (hops === MOST_LINKS) throw new Fault(`${this.dir} is a link that leads in a circle`);
      dir = resolve(realpathSync(dirname(dir)), readlinkSync(dir));
    }
    return dir;
  }

  /** Completes a restore or reset that has moved the old root away. False if there is none. */
  finishSwap(): boolean {
    const place = this.realDir();
    if (!this.disk.stat(incomingOf(place))) return false;
    tolerate(["ENOENT"], () => this.disk.rename(incomingOf(place), place));
    this.disk.syncFolder(dirname(place));
    return true;
  }

  /** Lets the next checkout that uses it become its owner. */
  disown(): void {
    const identity = this.identity();
    if (identity) this.writeIdentity({ ...identity, checkout: null }, "rename");
  }

  /** For commands to which a mistyped path, or a disk that is not mounted, must not look healthy. */
  existing(): this {
    if (this.has("root.json") || this.has("ledger")) return this;
    throw new Fault(`there is nothing in ${this.dir} yet. Check the path, or run a job first`);
  }

  /** Makes the root ready for writing, creating it if need be. */
  claim(): this {
    const { checkout } = this.options;
    if (!this.has("root.json")) this.finishSwap();
    const identity = this.identity() ?? this.establish();
    const owner = identity.checkout;
    if (checkout !== undefined && owner === null) {
      this.writeIdentity({ ...identity, checkout }, "rename");
    } else if (checkout !== undefined && owner !== checkout) {
      throw new UsageError(
        `${this.dir} belongs to the checkout at ${owner}. Pass --root DIR to work on other data. ` +
          `If the checkout has moved, mend "checkout" in ${this.path("root.json")}`,
      );
    }
    const present = this.names("");
    const lacking = FOLDERS.filter((folder) => !present.includes(folder));
    for (const folder of lacking) this.makeFolders(folder);
    if (lacking.length > 0) this.sync("");
    return this;
  }

  private identity(): Identity | undefined {
    const identity = this.readIdentity();
    if (identity && identity.format > ROOT_FORMAT) {
      throw new Fault(
        `${this.dir} has format ${identity.format}, but this cronrig knows only up to ` +
          `${ROOT_FORMAT}. Upgrade cronrig; nothing was changed`,
      );
    }
    if (identity && identity.rig !== this.options.rig) {
      throw new UsageError(
        `${this.dir} belongs to the rig "${identity.rig}", not "${this.options.rig}". ` +
          "Choose another --root",
      );
    }
    return identity;
  }

  /** Its advice cannot be to restore, since that has to open the root too. */
  private readIdentity(): Identity | undefined {
    const bytes = this.read("root.json");
    if (!bytes) return undefined;
    try {
      const identity = JSON.parse(bytes.toString()) as Identity;
      if (Number.isInteger(identity.format)) return identity;
    } catch {
      // It is reported below, like one of the wrong shape.
    }
    throw new Fault(`${this.path("root.json")} is damaged. Delete it: the next run writes it anew`);
  }

  private establish(): Identity {
    const { rig, checkout = null } = this.options;
    const identity: Identity = { format: ROOT_FORMAT, rig, checkout };
    this.refuseIfForeign();
    makePrivateFolder(this.disk, this.dir);
    this.writeIdentity(identity, "link");
    return this.identity() ?? identity;
  }

  /** cronrig removes and replaces files in a root, so it takes over no folder that is in use. */
  private refuseIfForeign(): void {
    const names = this.names("");
    if (names.includes("root.json") || FOLDERS.every((folder) => names.includes(folder))) return;
    const foreign = names.find((name) => !HARMLESS.test(name));
    if (foreign === undefined) return;
    throw new UsageError(
      `${this.dir} is no root, and already holds "${foreign}". Give --root a new or empty folder`,
    );
  }

  /** A link gives way to an identity that is already there; a rename replaces it. */
  private writeIdentity(identity: Identity, place: "link" | "rename"): void {
    const draft = `root.json.${this.uniqueName()}`;
    try {
      this.create(draft, [prettyJson(identity)]);
      this[place](draft, "root.json");
    } finally {
      this.remove(draft);
    }
    this.sync("");
  }
}

/** Where a whole new root waits, in the moment before it takes the old one's place. */
export function incomingOf(dir: string): string {
  return `${dir}.incoming`;
}

function makePrivateFolder(disk: Disk, dir: string): void {
  if (disk.stat(dir)) return;
  makePrivateFolder(disk, dirname(dir));
  tolerate(["EEXIST"], () => disk.makeFolder(dir, 0o700));
  disk.syncFolder(dirname(dir));
}
