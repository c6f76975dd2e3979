// A release is a folder that never changes:
//   rig/          one commit of the rig        engine/    the built cronrig
//   compose.yaml  a copy, with its .env        cronrig    runs that engine on that rig
//   release.json  what it was made from        root       a link to the runtime root
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { deploymentOf } from "../units/places.ts";

export const DEFAULT_BASE = "node:24-slim";

export interface Manifest {
  rig: string;
  commit: string;
  profile: string | null;
  /** The checkout that it was installed from. */
  checkout: string;
  root: string;
  node: string;
  /** A hash of the engine's files. */
  engine: string;
  /** Null if no job runs in a container. */
  image: string | null;
  /** The Node image that the runner's is built on, and that agents get by default. */
  base: string;
}

export interface Release extends Manifest {
  dir: string;
}

export type Link = "current" | "previous";

export function linkPath(home: string, rig: string, link: Link): string {
  return join(home, deploymentOf(rig), link);
}

export function readRelease(
  home: string,
  rig: string,
  link: Link = "current",
): Release | undefined {
  const path = join(linkPath(home, rig, link), "release.json");
  const text = unlessAbsent(() => readFileSync(path, "utf8"));
  if (text === undefined) return undefined;
  try {
    return { ...(JSON.parse(text) as Manifest), dir: realpathSync(linkPath(home, rig, link)) };
  } catch {
    throw new Fault(`${path} is damaged. Delete that folder, then run: cronrig install`);
  }
}

/** One for each rig that this user has installed. One that is damaged must not stop the others. */
export function currentReleases(home: string): Release[] {
  const folder = join(home, deploymentOf(""));
  const rigs = existsSync(folder) ? readdirSync(folder) : [];
  return rigs.flatMap((rig) => {
    try {
      return readRelease(home, rig) ?? [];
    } catch (error) {
      if (error instanceof Fault) return [];
      throw error;
    }
  });
}

export function rigDirOf(release: Release): string {
  return join(release.dir, "rig");
}

/** Runs cronrig from a release: in a job's container if one is named, or else on the host. */
export function releaseCommand(release: Release, words: string[], service?: string): string[] {
  if (service === undefined) return ["/bin/sh", join(release.dir, "cronrig"), ...words];
  const file = join(release.dir, "compose.yaml");
  return ["docker", "compose", "--file", file, "run", "--rm", "-T", service, ...words];
}

/** Compose prefers these to the release's .env, so a shell's own values must not reach it. */
export const RELEASE_VALUES = {
  CRONRIG_ROOT: undefined,
  CRONRIG_IMAGE: undefined,
  CRONRIG_SECRETS: undefined,
};

export function shortCommit(commit: string | null): string {
  return commit?.slice(0, 10) ?? "no commit";
}
