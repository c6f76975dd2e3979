import { prettyJson } from "../core/json.ts";
import type { RunRecord } from "../core/run.ts";
import type { Schedule } from "../schedule/schedule.ts";
import { runId, type Slot } from "../schedule/slot.ts";
import { commit } from "./commit.ts";
import type { Folder } from "./folder.ts";
import { headChange, type JobHead, readHead } from "./heads.ts";
import { describeOpen, markEnded, openRuns } from "./open-runs.ts";
import { eventsOf, letterChanges } from "./outbox.ts";
import { outcomeChange, stamp } from "./outcomes.ts";
import type { Root } from "./root.ts";
import { dayFolder, missedPath, outcomePath, parseRunId } from "./run-paths.ts";
import { missedRun, missedSlots } from "./runs.ts";
import type { Change } from "./stage.ts";

const MOST_EVENTS = 100;
const ABANDONED = "interrupted, and not resumed inside the window";

/** Slots before this instant can no longer start. */
function openFromMs(schedule: Schedule, nowMs: number): number {
  const latest = schedule.latest(nowMs);
  return nowMs < schedule.closesAt(latest) ? latest.ms : latest.ms + 1;
}

/** The slots whose windows have closed since the job was last heard of. */
export function* lostSlots(
  head: JobHead,
  schedule: Schedule,
  nowMs: number,
): Generator<Slot, void> {
  if (head.slots?.schedule !== schedule.key) return;
  yield* schedule.between(head.slots.fromMs, openFromMs(schedule, nowMs));
}

/**
 * Gives a record to every slot whose window has closed, and counts those that lacked one. A new
 * or changed schedule counts from now. The caller holds the job, so its open runs are dead.
 */
export function accountForSlots(
  root: Root,
  job: string,
  schedule: Schedule | undefined,
  nowMs: number,
): number {
  const untilMs = schedule ? openFromMs(schedule, nowMs) : Infinity;
  const abandoned = (): RunRecord[] =>
    openRuns(root, job)
      .filter(({ id, slot }) => !parseRunId(id)?.byHand && Date.parse(slot) < untilMs)
      .map((run) => ({ ...describeOpen(root, run), outcome: "missed", reason: ABANDONED }));
  const upToDate = (head: JobHead): boolean =>
    head.slots?.schedule === schedule?.key &&
    (!schedule || lostSlots(head, schedule, nowMs).next().done === true) &&
    abandoned().length === 0;
  if (upToDate(readHead(root, job))) return 0;

  let closed: RunRecord[] = [];
  let count = 0;
  commit(root, (ledger) => {
    const head = readHead(root, job);
    if (upToDate(head)) return undefined;
    closed = abandoned().map((run) => stamp(root, run, ledger));
    const lost = schedule ? lostSlots(head, schedule, nowMs) : [];
    const days = unrecorded(root, job, lost, new Set(closed.map(({ id }) => id)));

    const changes = closed.map(outcomeChange);
    let last = closed.at(-1);
    count = closed.length;
    for (const [date, slots] of days) {
      changes.push(missedChange(root, job, date, slots));
      last = missedRun(job, slots.at(-1) ?? "");
      count += slots.length;
    }
    // A run by hand after the lost slots is still the job's latest news.
    if (!last || (head.last && Date.parse(head.last.slot) > Date.parse(last.slot)))
      last = head.last;
    const slots = schedule && { schedule: schedule.key, fromMs: untilMs };
    changes.push(headChange(job, { ...head, slots, last, missed: (head.missed ?? 0) + count }));
    // A long outage is not worth an event for each of its slots.
    const told = [...days.values()]
      .flat()
      .slice(-MOST_EVENTS)
      .map((slot) => missedRun(job, slot));
    const events = [...closed, ...told].flatMap((run) => eventsOf(root, run));
    changes.push(...letterChanges(root, ledger, events));
    return { cause: count > 0 ? "missed" : "schedule", changes };
  });
  for (const run of closed) markEnded(root, run);
  return count;
}

/** ISO slots by date, leaving out those that have an outcome. */
function unrecorded(
  root: Folder,
  job: string,
  slots: Iterable<Slot>,
  taken: Set<string>,
): Map<string, string[]> {
  const days = new Map<string, string[]>();
  let day = { date: "", used: false };
  for (const slot of slots) {
    const date = slot.iso.slice(0, 10);
    if (date !== day.date) day = { date, used: root.has(dayFolder(job, date)) };
    const id = runId(job, slot);
    if (taken.has(id) || (day.used && root.has(outcomePath(id)))) continue;
    const listed = days.get(date);
    if (listed) listed.push(slot.iso);
    else days.set(date, [slot.iso]);
  }
  return days;
}

function missedChange(root: Folder, job: string, date: string, slots: string[]): Change {
  const content = prettyJson([...new Set([...missedSlots(root, job, date), ...slots])]);
  return { kind: "write", path: missedPath(job, date), content };
}
