import { existsSync } from "node:fs";
import { Fault } from "../core/errors.ts";
import { clip, plural } from "../core/text.ts";
import { gitCommitOf } from "../rig/git-commit.ts";
import { unitName } from "../units/unit.ts";
import { Docker } from "./docker.ts";
import { engineHash } from "./engine.ts";
import { Checkout } from "./git.ts";
import type { Machine } from "./machine.ts";
import { type Release, rigDirOf, shortCommit } from "./release.ts";
import { Systemd, timersAmong, type Units, unitsOf } from "./systemd.ts";

export interface Health {
  /** Each job's timer, as systemd has it. */
  timers: Map<string, string>;
  problems: string[];
}

const UPDATE = "Deploy it with: cronrig update";

/** Where the checkout has moved on from what the timers run. */
export async function checkoutDrift(machine: Machine, release: Release): Promise<string[]> {
  const commit = gitCommitOf(release.checkout);
  const running = `timers run ${shortCommit(release.commit)}`;
  return guarded(async () => {
    const problems: string[] = [];
    if (commit !== release.commit) {
      problems.push(`DRIFT: the checkout is at ${shortCommit(commit)}, but ${running}. ${UPDATE}`);
    } else if (engineHash() !== release.engine) {
      problems.push(`DRIFT: this cronrig is not the one in the release and its image. ${UPDATE}`);
    }
    const changed = await new Checkout(machine, release.checkout).uncommitted();
    if (changed.length > 0) {
      const listed = clip(changed.join(", "), 120);
      problems.push(
        `DRIFT: ${running}, without the uncommitted changes to ${listed}. Commit, then update`,
      );
    }
    return problems;
  });
}

/** Whether the machine can run a release. `explained` has the jobs whose last run itself failed. */
export async function healthOf(
  machine: Machine,
  release: Release,
  explained: Set<string>,
): Promise<Health> {
  const timers = new Map<string, string>();
  const systemd = new Systemd(machine, release.rig);
  const units = unitsOf(rigDirOf(release));
  const jobOf = (unit: string): string =>
    unit.slice(unitName(release.rig, "").length, unit.lastIndexOf("."));

  const unitProblems = guarded(async () => {
    const states = await systemd.states([...units.keys()]);
    const idle = timersAmong([...units.keys()]).filter((name) => {
      const { active = "unknown", enabled = false } = states.get(name) ?? {};
      timers.set(jobOf(name), active === "active" && !enabled ? "not enabled" : active);
      return active !== "active" || !enabled;
    });
    const failed = [...states].filter(
      ([name, { active }]) => active === "failed" && !explained.has(jobOf(name)),
    );
    return [
      ...idle.map((name) => `${name} is ${timers.get(jobOf(name))}. Mend it with: cronrig install`),
      ...failed.map(
        ([name, { result }]) => `${name} failed (${result}). See: journalctl --user -u ${name}`,
      ),
    ];
  });
  const imageProblems = guarded(async () =>
    release.image && !(await new Docker(machine).hasImage(release.image))
      ? [`DRIFT: the release's image ${release.image} is gone. Build it with: cronrig install`]
      : [],
  );
  const problems = [
    ...(await imageProblems),
    ...unitDrift(units, systemd.installed()),
    ...(await unitProblems),
    ...(existsSync(release.node)
      ? []
      : [`${release.node}, which timers use, is gone. Run: cronrig install`]),
  ];
  return { timers, problems };
}

function unitDrift(wanted: Units, installed: Units): string[] {
  const names = [...new Set([...wanted.keys(), ...installed.keys()])];
  const differing = names.filter((name) => wanted.get(name) !== installed.get(name));
  if (differing.length === 0) return [];
  const count = plural(differing.length, "installed unit differs", "installed units differ");
  return [
    `DRIFT: ${count} from the release (${clip(differing.join(", "), 160)}). Run: cronrig install`,
  ];
}

/** A part that cannot be asked is itself the problem. */
function guarded(ask: () => Promise<string[]>): Promise<string[]> {
  return ask().catch((error: unknown) => {
    if (error instanceof Fault) return [error.message];
    throw error;
  });
}
