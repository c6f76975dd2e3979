import { InvalidRig } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { fire } from "../../engine/fire.ts";
import type { Parts } from "../../engine/parts.ts";
import { inOrderOfAfter } from "../../engine/rehearse.ts";
import type { Release } from "../../host/release.ts";
import { review } from "../../host/sweep.ts";
import { writeReport } from "../../report/report.ts";
import { unitName } from "../../units/unit.ts";
import type { Result } from "../command.ts";
import { realParts } from "../parts.ts";
import { gatherStatus } from "../read/status.ts";
import { runText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

/** A failed unit starts a sweep, which must not start that unit again at once, and so on for ever. */
const REST_AFTER_FAILURE_MS = 15_000;

export default async function (session: Session): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    return throughRelease(session, session.installed, ["sweep"]);
  }
  const parts = realParts(session);
  const { rig, root, jobs } = parts;
  const release = session.running;
  const sound = jobs.list().filter(({ name }) => jobs.settings(name));

  let missed = 0;
  let started: string[] = [];
  for (const job of inOrderOfAfter(sound)) {
    const found = review(parts, job);
    missed += found.missed;
    if (found.due && (release || (await fireHere(session, parts, job.name))))
      started.push(job.name);
  }
  if (release) started = await startUnits(session, release, started);

  const { problems } = await gatherStatus(session);
  const report = writeReport({ rig, root, jobs: jobs.list(), attention: problems });
  const news = [
    ...(missed > 0 ? [`recorded ${plural(missed, "missed slot")}`] : []),
    ...started.map((job) => `started ${job}`),
  ];
  return {
    json: { started, missed, report },
    text: news.length > 0 ? lines(news) : "Nothing was due.",
  };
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
