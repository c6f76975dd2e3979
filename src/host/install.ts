import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { activeSchedule } from "../check/job.ts";
import { Fault, UsageError } from "../core/errors.ts";
import { readHead } from "../store/heads.ts";
import type { Root } from "../store/root.ts";
import { accountForSlots } from "../store/slots.ts";
import { type Inspection, inspectSources } from "../units/inspect.ts";
import { deploymentOf, secretsOf } from "../units/places.ts";
import { runsInContainer } from "../units/services.ts";
import { unitName } from "../units/unit.ts";
import { Docker } from "./docker.ts";
import { readiness } from "./doctor.ts";
import { engineHash } from "./engine.ts";
import { Checkout } from "./git.ts";
import { ensureImage, repositoryOf } from "./image.ts";
import type { Machine } from "./machine.ts";
import { readRelease, type Release, RELEASE_VALUES, releaseCommand, rigDirOf } from "./release.ts";
import { makeCurrent, makeRelease, pruneReleases } from "./releases.ts";
import { Systemd, unitsOf } from "./systemd.ts";

export interface Site {
  machine: Machine;
  root: Root;
  say: (doing: string) => void;
}

export interface Deployed {
  release: Release;
  /** The units that were written, and those that were removed. */
  changed: string[];
  pruned: string[];
}

const KEPT = "The running release is unchanged";

/** Deploys the checkout's commit. Until the swap, nothing that timers read has changed. */
export async function install(
  site: Site,
  { rig, jobs }: Inspection,
  base: string,
): Promise<Deployed> {
  const { machine, root, say } = site;
  const checkout = new Checkout(machine, rig.dir);
  const commit = await checkout.cleanCommit();
  const owner = readRelease(machine.home, rig.name)?.checkout;
  if (owner !== undefined && owner !== rig.dir && existsSync(owner)) {
    throw new UsageError(
      `"${rig.name}" is installed from ${owner}. Uninstall it there, or rename this rig`,
    );
  }
  const unready = (await readiness(machine, rig, jobs)).filter(({ ok }) => !ok);
  if (unready.length > 0) {
    const lines = unready.map(({ detail, fix }) => `  ${detail}. ${fix}`);
    throw new Fault(`nothing was installed, because:\n${lines.join("\n")}`);
  }
  new Systemd(machine, rig.name).checkNames(unitsOf(rig.dir));

  root.claim();
  mkdirSync(join(machine.home, secretsOf(rig.name)), { recursive: true, mode: 0o700 });
  const contained = jobs.find((job) => runsInContainer(rig, job));
  const built = contained && (await ensureImage(machine, { rig: rig.name, base, commit }, say));
  say("making the release");
  const release = await makeRelease(machine, checkout, {
    rig: rig.name,
    commit,
    profile: rig.profile ?? null,
    checkout: rig.dir,
    root: root.dir,
    node: process.execPath,
    engine: engineHash(),
    image: built?.image ?? null,
    base,
  });

  // What was committed may lack a file that the checkout has, if git ignores it.
  await machine.run(releaseCommand(release, ["validate"]), `Is every file committed? ${KEPT}`);
  if (contained) {
    say("trying a container");
    const command = releaseCommand(release, ["runs", "--last", "1"], contained.name);
    await machine.run(command, `${KEPT}. Run: cronrig doctor`, { env: RELEASE_VALUES });
  }
  return activate(site, release);
}

export async function rollBack(site: Site, rig: string): Promise<Deployed> {
  const previous = readRelease(site.machine.home, rig, "previous");
  if (!previous) throw new Fault("there is no earlier release to go back to");
  if (previous.root !== site.root.dir) {
    throw new Fault(
      `the earlier release used the root ${previous.root}. Pass it as --root to go back`,
    );
  }
  if (previous.image && !(await new Docker(site.machine).hasImage(previous.image))) {
    throw new Fault(
      `the earlier release's image is gone. Check out ${previous.commit} and install that`,
    );
  }
  await site.machine.run(releaseCommand(previous, ["runs", "--last", "1"]), KEPT);
  return activate(site, previous);
}

/** Stops the timers and removes the releases. The root and the secrets stay. */
export async function uninstall({ machine, root }: Site, rig: string): Promise<string[]> {
  const release = readRelease(machine.home, rig);
  const systemd = new Systemd(machine, rig);
  const units = [...systemd.installed().keys()];
  if (!release && units.length === 0) return [];
  await systemd.stop(units);
  // A run that was cut short has failed, and so has started a sweep.
  await systemd.stop([`${unitName(rig, "sweep")}.service`]);
  await systemd.install(new Map());
  if (root.has("jobs")) countSlotsFromNow(root.claim(), []);
  if (release?.image) await pruneImages(machine, rig, []);
  rmSync(join(machine.home, deploymentOf(rig)), { recursive: true, force: true });
  return units;
}

async function activate({ machine, root, say }: Site, release: Release): Promise<Deployed> {
  const dir = rigDirOf(release);
  const { jobs } = inspectSources(dir, release.profile ?? undefined, root.clock.now());
  say("installing the timers");
  makeCurrent(machine, release);
  countSlotsFromNow(root.claim(), jobs);
  const units = await new Systemd(machine, release.rig).install(unitsOf(dir));
  const needed = pruneReleases(machine, release.rig);
  if (release.image) await pruneImages(machine, release.rig, needed);
  return { release, ...units };
}

/** A new or changed schedule owes no slot from before now, and one that is gone owes none at all. */
function countSlotsFromNow(root: Root, jobs: Inspection["jobs"]): void {
  const schedules = new Map(jobs.map((job) => [job.name, activeSchedule(job)]));
  const recorded = root.names("jobs").map((file) => file.replace(/\.json$/, ""));
  for (const name of new Set([...schedules.keys(), ...recorded])) {
    const schedule = schedules.get(name);
    if (readHead(root, name).slots?.schedule === schedule?.key) continue;
    accountForSlots(root, name, schedule, root.clock.now());
  }
}

/** Tidying is not worth failing for, if Docker is down. */
async function pruneImages(machine: Machine, rig: string, needed: string[]): Promise<void> {
  const docker = new Docker(machine);
  const images = await docker.images(repositoryOf(rig)).catch(() => new Map<string, string>());
  for (const tag of images.keys()) if (!needed.includes(tag)) await docker.removeImage(tag);
}
