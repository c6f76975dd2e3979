import type { Job } from "../check/job.ts";
import type { RunRecord } from "../core/run.ts";
import { listSeeds } from "../rig/seeds.ts";
import { settle } from "../store/finish.ts";
import { journalWriter, readJournal, tally } from "../store/journal.ts";
import { markOpen } from "../store/open-runs.ts";
import { passedOver, recordOutcome } from "../store/outcomes.ts";
import { parseRunId } from "../store/run-paths.ts";
import { plantSeeds } from "../store/seeds.ts";
import { BadTarget } from "../store/targets.ts";
import { hindrance } from "./after.ts";
import { deliver } from "./delivery.ts";
import { rootDesk, type Takeover } from "./desk.ts";
import { pursue, unstarted } from "./loop.ts";
import { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";

/**
 * Does the work while no other process has the job, and then sends what the job has committed.
 * `run` names the result if another process does have it.
 */
export async function holding(
  parts: Parts,
  job: Job,
  run: Pick<Run, "id" | "slot">,
  work: () => Promise<RunRecord>,
): Promise<RunRecord> {
  const reason = `another process has ${job.name}`;
  const release = await parts.lock(job.name, () => parts.progress({ type: "wait", reason }));
  if (!release) return unstarted(job, run, "busy", `${reason}. Try again when it has ended`);
  let ended: RunRecord;
  try {
    settle(parts.root);
    ended = await work();
  } finally {
    release();
  }
  await deliver(parts, (letter) => letter.job === job.name);
  return ended;
}

/** Takes a run up, new or resumed, on the real root. */
export async function start(
  parts: Parts,
  job: Job,
  run: Run,
  takeover: Takeover,
): Promise<RunRecord> {
  const { root } = parts;
  const { replaces } = takeover;
  const { entries, damage } = readJournal(root, run.id);
  // What an earlier process paid for stays on the run's account.
  const end = (outcome: RunRecord["outcome"], reason: string): RunRecord => {
    const ended = { ...unstarted(job, run, outcome, reason), ...tally(entries) };
    return recordEnd(parts, outcome === "skipped" ? passedOver(ended) : ended, replaces);
  };

  const hindered = hindrance(parts, job, run.slot);
  if (hindered) {
    const { outcome, reason } = hindered;
    // Only a slot is owed a record, and being refused a late run takes none away.
    const owed = !parseRunId(run.id)?.byHand && (replaces?.outcome ?? "blocked") === "blocked";
    const known = replaces?.reason === reason;
    return owed && !known ? end(outcome, reason) : unstarted(job, run, outcome, reason);
  }

  if (damage[0]) {
    const { path, line } = damage[0];
    return end("failed", `${root.path(path)}:${line} is damaged. Restore it, or start a new run`);
  }

  try {
    plantSeeds(root, listSeeds(parts.rig.dir));
  } catch (error) {
    if (!(error instanceof BadTarget)) throw error;
    return end("failed", `a seed cannot be copied: ${error.message}`);
  }

  markOpen(root, { id: run.id, job: job.name, slot: run.slot.iso });
  const writer = journalWriter(root, run.id);
  const memory = new Memory(entries, writer, replaces);
  try {
    return await pursue(parts, job, run, memory, () => rootDesk(parts, job, memory, takeover));
  } finally {
    writer.close();
  }
}

/** Records an outcome that rests on nothing that was read. */
export function recordEnd({ root }: Parts, run: RunRecord, replaces?: RunRecord): RunRecord {
  const recorded = recordOutcome(root, { run, replaces });
  return recorded.kind === "recorded" ? recorded.run : run;
}
