import { lateRun, newRun, runNow, runSlot } from "../../engine/by-hand.ts";
import { dryRun, type Trial } from "../../engine/trial.ts";
import { clearUp } from "../agents.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { realParts, trialParts } from "../parts.ts";
import { runResult, runText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

interface Input {
  job: string;
  slot?: string;
  dryRun?: boolean;
}

export default async function (session: Session, input: Input): Promise<Result> {
  // A dry run commits nothing, and is how an edit is tried before it is deployed.
  if (input.dryRun) return tryOut(session, input);
  const result = await runJob(session, input);
  if (result.exit !== EXIT.waiting) return result;
  const { askOnTheSpot } = await import("./ruling.ts");
  return askOnTheSpot(session, input.job, result);
}

async function runJob(session: Session, { job: name, slot }: Input): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    const words = ["run", name, ...(slot === undefined ? [] : [`--slot=${slot}`])];
    return throughRelease(session, session.installed, words, name);
  }
  const job = session.jobs.job(name);
  const parts = realParts(session);
  await clearUp(session, job);
  return runResult(await (slot === undefined ? runNow(parts, job) : runSlot(parts, job, slot)));
}

async function tryOut(session: Session, { job: name, slot }: Input): Promise<Result> {
  const job = session.jobs.job(name);
  const parts = trialParts(session);
  const run = slot === undefined ? newRun(parts, job) : lateRun(parts, job, slot);
  return dryResult(await dryRun(parts, job, run));
}

async function dryResult(trial: Trial): Promise<Result> {
  const { diffsOf } = await import("../../report/proposal.ts");
  const { proposalText } = await import("../proposal-text.ts");
  const held = trial.held ? "; a real run would wait for approval" : "";
  const spared = { outcome: "skipped", reason: `a dry run: nothing was committed${held}` } as const;
  const run = trial.run.outcome === "committed" ? { ...trial.run, ...spared } : trial.run;
  const { json, exit } = runResult(run);
  return {
    json: { ...(json as object), changes: diffsOf(trial), messages: trial.messages },
    text: lines([...proposalText(trial), runText(run)]),
    exit,
  };
}
