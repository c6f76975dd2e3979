import { Fault, UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Deployed, Site } from "../../host/install.ts";
import { Machine } from "../../host/machine.ts";
import { DEFAULT_BASE, shortCommit } from "../../host/release.ts";
import { tryLock } from "../../store/lock.ts";
import { type Inspection, inspectRig } from "../../units/inspect.ts";
import { renderCommand } from "../../units/render.ts";
import { readRendered } from "../../units/rendered.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines, styled } from "../text.ts";

export function machineOf({ home, env }: Session): Machine {
  return new Machine(home, env);
}

export function siteOf(session: Session): Site {
  const { output } = session;
  const say = (doing: string): void => {
    output.log(styled("dim", doing));
    output.live(() => doing);
  };
  return { machine: machineOf(session), root: session.root, say };
}

/** Two deployments at once could each prune what the other has made. */
export async function alone(session: Session, work: () => Promise<Result>): Promise<Result> {
  const release = tryLock(session.root.claim(), "@deploy");
  if (!release) throw new Fault("another deployment of this rig is under way. Wait for it to end");
  return work().finally(release);
}

/** The rig as its committed units have it: valid, rendered, and under their profile. */
export function deployable({ rigDir, profile, clock }: Session): Inspection {
  const rendered = readRendered(rigDir);
  const inspection = inspectRig(rigDir, profile ?? rendered.profile, clock.now());
  inspection.problems.throwIfAny();
  const hasUnits = [...rendered.files.keys()].some((path) => path.startsWith("units/"));
  if (hasUnits && (profile === undefined || profile === rendered.profile)) return inspection;
  const problem = hasUnits ? "units/ was rendered for another profile" : "this rig has no units/";
  throw new UsageError(`${problem}. Run \`${renderCommand(profile)}\`, and commit what it writes`);
}

export function baseOf({ env, release }: Session, chosen: string | undefined): string {
  return chosen ?? (env.CRONRIG_BASE_IMAGE || release?.base) ?? DEFAULT_BASE;
}

export function deployedResult({ release, changed, pruned }: Deployed): Result {
  const { rig, commit, image, dir } = release;
  return {
    json: { release: dir, commit, image, changed, pruned },
    text: lines([
      styled("green", `Timers run ${rig} at ${shortCommit(commit)}.`),
      ...(changed.length > 0 ? [`  wrote ${plural(changed.length, "unit")}`] : []),
      ...pruned.map((name) => `  removed ${name}`),
    ]),
  };
}
