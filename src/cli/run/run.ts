import { lateRun, newRun, runNow, runSlot } from "../../engine/by-hand.ts";
import { dryRun, type Trial } from "../../engine/trial.ts";
import type { Result } from "../command.ts";
import { realParts } from "../parts.ts";
import { runResult, runText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { diffText, lines } from "../text.ts";

interface Input {
  job: string;
  slot?: string;
  dryRun?: boolean;
}

export default async function (session: Session, input: Input): Promise<Result> {
  const { slot } = input;
  // A dry run commits nothing, and is how an edit is tried before it is deployed.
  if (session.installed && !input.dryRun) {
    const { throughRelease } = await import("./through-release.ts");
    const words = ["run", input.job, ...(slot === undefined ? [] : [`--slot=${slot}`])];
    return throughRelease(session, session.installed, words, input.job);
  }
  const job = session.jobs.job(input.job);
  const parts = realParts(session);
  if (input.dryRun) {
    const run = slot === undefined ? newRun(parts, job) : lateRun(parts, job, slot);
    return dryResult(await dryRun(parts, job, run));
  }
  return runResult(await (slot === undefined ? runNow(parts, job) : runSlot(parts, job, slot)));
}

async function dryResult(trial: Trial): Promise<Result> {
  const { unifiedDiff } = await import("../../report/diff.ts");
  const changes = trial.changes.map(({ path, before, after }) => ({
    path,
    diff: unifiedDiff(path, before, after),
  }));
  const spared = { outcome: "skipped", reason: "a dry run: nothing was committed" } as const;
  const run = trial.run.outcome === "committed" ? { ...trial.run, ...spared } : trial.run;
  const { json, exit } = runResult(run);
  const text = lines([...changes.map(({ diff }) => diffText(diff)), runText(run)]);
  return { json: { ...(json as object), changes }, text, exit };
}
