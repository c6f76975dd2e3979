import { dirname } from "node:path";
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
  /** A name that no other process will choose. */
  uniqueName?: () => string;
}

/** A runtime root. docs/architecture.md maps its folders. */
export class Root extends Folder {
  readonly clock: Clock;
  readonly gitCommit: string | null;
  readonly uniqueName: () => string;
  /** The highest ledger number that this process has seen. */
  knownRecord = 0;

  /** Changes nothing on disk. A root that does not exist yet reads as empty. */
  constructor(private readonly options: RootOptions) {
    super(options.disk, options.dir);
    this.clock = options.clock;
    this.gitCommit = options.gitCommit;
    this.uniqueName = options.uniqueName ?? (() => randomHex(8));
    this.identity();
  }

  /** Makes the root ready for writing, creating it if need be. */
  claim(): this {
    const { checkout } = this.options;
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
    const identity = this.readJson<Identity>("root.json");
    if (identity && !(identity.format <= ROOT_FORMAT)) {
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

  private establish(): Identity {
    const { rig, checkout = null } = this.options;
    const identity: Identity = { format: ROOT_FORMAT, rig, checkout };
    makePrivateFolder(this.disk, this.dir);
    this.writeIdentity(identity, "link");
    return this.identity() ?? identity;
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

function makePrivateFolder(disk: Disk, dir: string): void {
  if (disk.stat(dir)) return;
  makePrivateFolder(disk, dirname(dir));
  tolerate(["EEXIST"], () => disk.makeFolder(dir, 0o700));
  disk.syncFolder(dirname(dir));
}
