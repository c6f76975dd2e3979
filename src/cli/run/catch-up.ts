import { InvalidRig } from "../../core/errors.ts";
import { fire } from "../../engine/fire.ts";
import type { Parts } from "../../engine/parts.ts";
import { inOrderOfAfter } from "../../engine/rehearse.ts";
import type { Release } from "../../host/release.ts";
import { review } from "../../host/sweep.ts";
import { unitName } from "../../units/unit.ts";
import { runText } from "../run-text.ts";
import type { Session } from "../session.ts";
import type { Troubles } from "./troubles.ts";

/** A failed unit starts a sweep, which must not start that unit again at once, and so on for ever. */
const REST_AFTER_FAILURE_MS = 15_000;

/** Records the slots that have been missed, and starts those that can still run. */
export async function catchUp(
  session: Session,
  parts: Parts,
  troubles: Troubles,
): Promise<{ started: string[]; missed: number }> {
  const { jobs } = parts;
  const release = session.running;
  const due: string[] = [];
  let missed = 0;
  for (const job of inOrderOfAfter(jobs.list().filter(({ name }) => jobs.settings(name)))) {
    await troubles.contain(`look after ${job.name}`, async () => {
      const found = review(parts, job);
      missed += found.missed;
      if (!found.due) return;
      if (release || (await fireHere(session, parts, job.name))) due.push(job.name);
    });
  }
  if (!release) return { started: due, missed };
  const started = await troubles.contain("start units", () => startUnits(session, release, due));
  return { started: started ?? [], missed };
}

/** With no timers installed, the sweep runs what is due itself. A broken job stops no other. */
async function fireHere({ output }: Session, parts: Parts, name: string): Promise<boolean> {
  try {
    output.log(runText(await fire(parts, parts.jobs.job(name))));
    return true;
  } catch (error) {
    if (!(error instanceof InvalidRig)) throw error;
    output.log(error.message);
    return false;
  }
}

async function startUnits(session: Session, { rig }: Release, jobs: string[]): Promise<string[]> {
  if (jobs.length === 0) return [];
  const { Systemd } = await import("../../host/systemd.ts");
  const { machineOf } = await import("../deploy/site.ts");
  const systemd = new Systemd(machineOf(session), rig);
  const unitOf = (job: string): string => `${unitName(rig, job)}.service`;
  const states = await systemd.states(jobs.map(unitOf));
  const idle = jobs.filter((job) => {
    const state = states.get(unitOf(job));
    if (state?.active !== "failed") return state?.active === "inactive";
    return !session.output.toJournal || state.stoppedForMs > REST_AFTER_FAILURE_MS;
  });
  await systemd.start(idle.map(unitOf));
  return idle;
}
