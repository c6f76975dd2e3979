import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Catalogue } from "../check/catalogue.ts";
import { type Clock, systemClock } from "../core/clock.ts";
import { Interrupted, unlessAbsent, UsageError } from "../core/errors.ts";
import { currentReleases, readRelease, type Release, rigDirOf } from "../host/release.ts";
import { subscribersOf } from "../rig/channels.ts";
import { gitCommitOf } from "../rig/git-commit.ts";
import { Problems } from "../rig/problems.ts";
import { loadRig, type Rig } from "../rig/rig.ts";
import { parseInstant } from "../schedule/slot.ts";
import { localDisk } from "../store/disk.ts";
import { Root } from "../store/root.ts";
import { SecretStore } from "../store/secrets.ts";
import { defaultRootOf, secretsOf } from "../units/places.ts";
import type { Output } from "./output.ts";

export interface GlobalOptions {
  rig?: string;
  root?: string;
  profile?: string;
  json?: boolean;
}

/** What one command works on, each part found when it is first wanted. */
export class Session {
  readonly clock: Clock;
  readonly rigDir: string;
  readonly profile: string | undefined;
  readonly home = homedir();
  /** What the timers run, if this checkout has been installed. */
  readonly release: Release | undefined;
  /** The release that this very rig is part of, as it is when a timer starts the command. */
  readonly running: Release | undefined;
  private readonly chosenRoot: string | undefined;
  private readonly made: Partial<Pick<Session, "rig" | "jobs" | "root" | "secrets" | "signal">> =
    {};

  constructor(
    readonly options: GlobalOptions,
    readonly env: NodeJS.ProcessEnv,
    readonly output: Output,
  ) {
    this.clock = systemClock(env.CRONRIG_NOW ? startOfClock(env.CRONRIG_NOW) : undefined);
    const dir = resolve(options.rig ?? ".");
    this.rigDir = unlessAbsent(() => realpathSync.native(dir)) ?? dir;
    this.profile = options.profile ?? (env.CRONRIG_PROFILE || undefined);
    const root = options.root ?? (env.CRONRIG_ROOT || undefined);
    if (root === "") throw new UsageError("--root is empty. Give it a folder, or leave it out");
    this.chosenRoot = root === undefined ? undefined : resolve(root);
    const releases = currentReleases(this.home);
    this.release = releases.find(({ checkout }) => checkout === this.rigDir);
    this.running = releases.find((release) => rigDirOf(release) === this.rigDir);
  }

  /** The release, unless the command was pointed at other data or another profile. */
  get installed(): Release | undefined {
    const { release, chosenRoot, profile } = this;
    const sameRoot = chosenRoot === undefined || chosenRoot === release?.root;
    return sameRoot && (profile === undefined || profile === release?.profile)
      ? release
      : undefined;
  }

  /** The rig that really runs on this root: the installed release's, or else this one. */
  get deployed(): Session {
    return this.installed ? this.at(this.installed) : this;
  }

  at(release: Release): Session {
    const options = { rig: rigDirOf(release), root: release.root };
    return this.with({ ...options, profile: release.profile ?? undefined });
  }

  with(options: GlobalOptions): Session {
    return new Session({ ...this.options, ...options }, this.env, this.output);
  }

  /** Throws if rig.yaml is wrong. */
  get rig(): Rig {
    return this.once("rig", () => {
      const problems = new Problems();
      const rig = loadRig(this.rigDir, this.profile, problems);
      problems.throwIfAny();
      return rig;
    });
  }

  get jobs(): Catalogue {
    return this.once("jobs", () => new Catalogue(this.rig, this.clock.now()));
  }

  /** For reading. A command that writes calls `claim()` on it. */
  get root(): Root {
    return this.once("root", () => {
      // If this rig's own release is damaged, the checkout must not pass for one never installed.
      if (!this.release && !this.running) readRelease(this.home, this.rig.name);
      const chosen = this.chosenRoot ?? this.release?.root;
      return new Root({
        disk: localDisk(),
        clock: this.clock,
        dir: chosen ?? join(this.home, defaultRootOf(this.rig.name)),
        rig: this.rig.name,
        gitCommit: gitCommitOf(this.rigDir),
        subscribers: subscribersOf(this.rig.channels).map(([name]) => name),
        checkout: chosen === undefined ? this.rigDir : undefined,
      });
    });
  }

  get secrets(): SecretStore {
    return this.once("secrets", () => {
      const usual = join(this.home, secretsOf(this.rig.name));
      return new SecretStore(this.env.CRONRIG_SECRETS || usual, this.env);
    });
  }

  /** From its first use, a signal asks the command to stop; a second one ends the process. */
  get signal(): AbortSignal {
    return this.once("signal", () => {
      const controller = new AbortController();
      for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
        process.on(name, () => {
          if (controller.signal.aborted && name === "SIGINT") process.exit(130);
          controller.abort(new Interrupted(name));
        });
      }
      return controller.signal;
    });
  }

  private once<Key extends keyof Session["made"]>(
    key: Key,
    make: () => Session[Key],
  ): Session[Key] {
    const made = this.made as Partial<Record<Key, Session[Key]>>;
    return (made[key] ??= make());
  }
}

function startOfClock(text: string): number {
  const ms = parseInstant(text, "UTC");
  if (ms !== undefined) return ms;
  throw new UsageError(`CRONRIG_NOW is "${text}". Write it like 2027-03-01T07:00:00Z, or unset it`);
}
