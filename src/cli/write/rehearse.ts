import { activeSchedule, type Job } from "../../check/job.ts";
import { checkRig } from "../../check/validate.ts";
import { worstMonth } from "../../check/worst-case.ts";
import { addUsage, NO_USAGE, type Outcome, type Usage } from "../../core/run.ts";
import { formatCost, grouped, plural } from "../../core/text.ts";
import { newRun } from "../../engine/by-hand.ts";
import { rehearse } from "../../engine/rehearse.ts";
import { dryRun } from "../../engine/trial.ts";
import { writeReport } from "../../report/report.ts";
import { Problems } from "../../rig/problems.ts";
import { parseInstant, shiftDate, slotAt } from "../../schedule/slot.ts";
import { listWaiting } from "../../store/waiting.ts";
import { type Result, wholeNumber } from "../command.ts";
import { EXIT } from "../exit.ts";
import { messageText } from "../proposal-text.ts";
import { outcomeText, usageText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines, styled, table, type Text } from "../text.ts";
import { setStage, type Stage } from "./rehearsal-stage.ts";

const MOST_MESSAGES_SHOWN = 5;

interface Score {
  outcomes: Partial<Record<Outcome, number>>;
  usage: Usage;
  firstFailure?: string;
}

export default async function (
  session: Session,
  input: { days?: string; live?: boolean },
): Promise<Result> {
  const days = wholeNumber("--days", input.days ?? "7", 3660);
  const { rig, output } = session;
  const problems = new Problems();
  const jobs = checkRig(session.jobs, problems);
  problems.throwIfAny();

  const today = slotAt(rig.timezone, session.clock.now()).date;
  const midnight = (date: string): number => parseInstant(date, rig.timezone) ?? NaN;
  const [fromMs, untilMs] = [midnight(today), midnight(shiftDate(today, days))];
  const scores = new Map(jobs.map(({ name }) => [name, newScore()]));
  const stage = setStage(session, fromMs, input.live ?? false);
  const { parts, messages: sent, promptTokens } = stage;
  const { root, clock } = parts;

  output.live(() => `rehearsing ${slotAt(rig.timezone, clock.now()).date}`);
  await rehearse(parts, input.live ? jobs : jobs.map(withoutSecrets), untilMs, (run) => {
    const score = scores.get(run.job) ?? newScore();
    score.outcomes[run.outcome] = (score.outcomes[run.outcome] ?? 0) + 1;
    score.usage = addUsage(score.usage, run.usage);
    if (run.outcome === "failed") score.firstFailure ??= `${run.id} failed: ${run.reason}`;
  });
  await clock.sleep(Math.max(untilMs - 1 - clock.now(), 0));
  const title = `Rehearsal of ${rig.name}`;
  const report = writeReport({ rig, root, jobs, attention: [], days, title });

  const unmeasured = await measurePrompts(stage, jobs, input.live ?? false);
  const rows = jobs.map((job) => {
    const { firstFailure, ...score } = scores.get(job.name) ?? newScore();
    const worst = worstMonth(rig, job, fromMs, promptTokens.get(job.name) ?? 0);
    return { job: job.name, ...score, worst_month: worst, failure: firstFailure ?? null };
  });
  const worst = rows.reduce((sum, row) => addUsage(sum, row.worst_month), NO_USAGE);
  const failures = rows.flatMap(({ failure }) => (failure ? [styled("red", failure)] : []));
  const messages = [...sent, ...listWaiting(root).flatMap((waiting) => waiting.messages)];
  const unshown = messages.length - MOST_MESSAGES_SHOWN;
  const model = input.live ? "the real models" : "the offline model";
  return {
    json: { root: root.dir, report, jobs: rows, worst_month: worst, unmeasured, messages },
    text: lines([
      ...messages.slice(0, MOST_MESSAGES_SHOWN).map((message) => [messageText(message), "\n"]),
      ...(unshown > 0
        ? [`and ${plural(unshown, "more message")}, which --json lists. None was sent.\n`]
        : []),
      `Rehearsed ${plural(days, "day")} from ${today}, with ${model}.\n`,
      table(rows.map((row) => [row.job, tallyText(row.outcomes), usageText(row.usage)])),
      ...failures,
      `\nWorst case a month: ${grouped(worst.input + worst.output)} tokens, cost ` +
        `${formatCost(worst.cost)}, if every answer is as long as it may be and needs every repair.`,
      ...(unmeasured.length > 0
        ? [`That leaves out the prompts of ${unmeasured.join(", ")}, which asked nothing.`]
        : []),
      `Report: ${report}`,
    ]),
    exit: failures.length > 0 ? EXIT.failed : EXIT.ok,
  };
}

/** Tries each job that had no occasion to ask, unless that costs money. Names those still unknown. */
async function measurePrompts(
  { parts, promptTokens }: Stage,
  jobs: Job[],
  live: boolean,
): Promise<string[]> {
  const unknown = (job: Job): boolean =>
    activeSchedule(job) !== undefined && job.needs.calls.length > 0 && !promptTokens.has(job.name);
  for (const job of live ? [] : jobs.filter(unknown)) {
    await dryRun(parts, { ...withoutSecrets(job), after: [] }, newRun(parts, job));
  }
  return jobs.filter(unknown).map(({ name }) => name);
}

function withoutSecrets(job: Job): Job {
  return { ...job, needs: { ...job.needs, secrets: new Set() } };
}

function newScore(): Score {
  return { outcomes: {}, usage: NO_USAGE };
}

function tallyText(outcomes: Score["outcomes"]): Text {
  const counts = Object.entries(outcomes) as [Outcome, number][];
  if (counts.length === 0) return styled("dim", "no slots");
  return counts.map(([outcome, count], index) => [
    `${index > 0 ? ", " : ""}${grouped(count)} `,
    outcomeText(outcome),
  ]);
}
