import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { randomHex, sha256 } from "../core/hash.ts";
import { prettyJson } from "../core/json.ts";
import { COMMIT_FILE } from "../rig/git-commit.ts";
import { localDisk } from "../store/disk.ts";
import { deploymentOf, secretsOf } from "../units/places.ts";
import { copyEngine, EXECUTABLE, warmUpWords, writeWarmUpRig } from "./engine.ts";
import type { Checkout } from "./git.ts";
import type { Machine } from "./machine.ts";
import {
  type Link,
  linkPath,
  type Manifest,
  readRelease,
  type Release,
  shortCommit,
} from "./release.ts";

/** Beyond `current` and `previous`, for a run that outlives two quick updates. */
const SPARE_RELEASES = 3;

/** Makes a release, unless the very same one exists. It gets its name only when it is whole. */
export async function makeRelease(
  machine: Machine,
  checkout: Checkout,
  manifest: Manifest,
): Promise<Release> {
  const name = `${shortCommit(manifest.commit)}-${sha256(JSON.stringify(manifest)).slice(0, 8)}`;
  const dir = join(releasesOf(machine, manifest.rig), name);
  if (existsSync(dir)) return { ...manifest, dir };

  const draft = `${dir}.${randomHex(8)}`;
  mkdirSync(draft, { recursive: true, mode: 0o700 });
  try {
    await checkout.extract(manifest.commit, join(draft, "rig"));
    writeFileSync(join(draft, "rig", COMMIT_FILE), `${manifest.commit}\n`);
    if (manifest.image) copyFileSync(join(draft, "rig/compose.yaml"), join(draft, "compose.yaml"));
    writeValues(draft, dir, manifest, join(machine.home, secretsOf(manifest.rig)));
    copyEngine(join(draft, "engine"));
    await warmUp(machine, manifest.node, draft);
    await machine.run(["sync", "--file-system", draft], "Check the disk");
    renameSync(draft, dir);
    return { ...manifest, dir };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The deployment itself: one rename. */
export function makeCurrent({ home }: Machine, release: Release): void {
  const current = readRelease(home, release.rig);
  if (current?.dir === release.dir) return;
  const point = (link: Link, { dir }: Release): void => {
    const path = linkPath(home, release.rig, link);
    const draft = `${path}.${randomHex(8)}`;
    symlinkSync(join("releases", basename(dir)), draft);
    renameSync(draft, path);
    localDisk().syncFolder(dirname(path));
  };
  utimesSync(release.dir, new Date(), new Date());
  if (current) point("previous", current);
  point("current", release);
}

/** Removes old releases, and gives the images that the others need. */
export function pruneReleases(machine: Machine, rig: string): string[] {
  const folder = releasesOf(machine, rig);
  const linked = (["current", "previous"] as const).map((link) =>
    readRelease(machine.home, rig, link),
  );
  const others = readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((dir) => !linked.some((release) => basename(release?.dir ?? "") === basename(dir)))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const dir of others.slice(SPARE_RELEASES)) rmSync(dir, { recursive: true, force: true });
  return readdirSync(folder).flatMap((name) => {
    const text = unlessAbsent(() => readFileSync(join(folder, name, "release.json"), "utf8"));
    return /"image": "(.+)"/.exec(text ?? "")?.[1] ?? [];
  });
}

function releasesOf({ home }: Machine, rig: string): string {
  return join(home, deploymentOf(rig), "releases");
}

/** This machine's values, in the forms that Compose, a shell, systemd and cronrig each read. */
function writeValues(draft: string, dir: string, manifest: Manifest, secrets: string): void {
  const { root, image, profile, node } = manifest;
  const values = {
    CRONRIG_ROOT: root,
    CRONRIG_SECRETS: secrets,
    CRONRIG_PROFILE: profile,
    CRONRIG_IMAGE: image,
  };
  const lines = Object.entries(values).map(([name, value]) => `${name}=${quoted(value ?? "")}\n`);
  const command = [node, join(dir, "engine", EXECUTABLE), "--rig", join(dir, "rig")].map(quoted);
  const script = `#!/bin/sh\nset -a\n. ${quoted(join(dir, ".env"))}\nexec ${command.join(" ")} "$@"\n`;
  writeFileSync(join(draft, ".env"), lines.join(""));
  writeFileSync(join(draft, "cronrig"), script, { mode: 0o755 });
  symlinkSync(root, join(draft, "root"));
  writeFileSync(join(draft, "release.json"), prettyJson(manifest));
}

/** Single quotes mean the same to Compose and to a shell, but the two escape them differently. */
function quoted(value: string): string {
  if (!/['\\\n]/.test(value)) return `'${value}'`;
  throw new Fault(
    `${value} holds a quote, backslash or newline, which timers cannot take. Rename it`,
  );
}

async function warmUp(machine: Machine, node: string, draft: string): Promise<void> {
  const rig = join(draft, "warm");
  writeWarmUpRig(rig);
  const command = [node, join(draft, "engine", EXECUTABLE), ...warmUpWords(rig)];
  const env = { HOME: rig, CRONRIG_PROFILE: undefined };
  await machine.run(command, "The new engine does not work, so nothing was deployed", { env });
  rmSync(rig, { recursive: true });
}
