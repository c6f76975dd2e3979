import { prettyJson } from "../core/json.ts";
import type { Outgoing, RunRecord } from "../core/run.ts";
import { commit } from "./commit.ts";
import { headChange, type JobHead, readHead } from "./heads.ts";
import { markEnded } from "./open-runs.ts";
import { eventsOf, letterChanges } from "./outbox.ts";
import type { Root } from "./root.ts";
import { outcomePath, parseRunId } from "./run-paths.ts";
import { bySlot, readRun } from "./runs.ts";
import type { Change } from "./stage.ts";
import type { Observation } from "./state.ts";
import { waitingChange } from "./waiting.ts";

export interface Ending {
  run: RunRecord;
  /** The run's record when this process took it up. */
  replaces: RunRecord | undefined;
  observations?: Observation[];
  /** Worked out only once the observations are known to hold. */
  changes?: () => Change[];
  /** They land last, so that nothing is announced before it is in place. */
  messages?: Outgoing[];
}

export type Recorded =
  /** What the root now holds, which is another process's outcome if that came first. */
  | { kind: "recorded"; run: RunRecord }
  /** Something that the run read has changed since. Nothing was committed. */
  | { kind: "conflict"; what: string };

/** Commits a run's outcome together with its changes, at most once. */
export function recordOutcome(root: Root, ending: Ending): Recorded {
  const { replaces, observations = [] } = ending;
  let result: Recorded = { kind: "recorded", run: ending.run };

  commit(root, (ledger) => {
    const current = readRun(root, ending.run.id);
    if (current && (current.ledger !== replaces?.ledger || current.outcome !== replaces?.outcome)) {
      result = { kind: "recorded", run: current };
      return undefined;
    }
    const stale = observations.find((observation) => !observation.holds());
    if (stale) {
      result = { kind: "conflict", what: stale.what };
      return undefined;
    }
    const run = stamp(root, ending.run, ledger);
    result = { kind: "recorded", run };
    const ruled = replaces?.outcome === "waiting" && run.outcome !== "waiting";
    const head = headChange(run.job, advance(readHead(root, run.job), run, ruled));
    const messages = (ending.messages ?? []).map((each) => ({
      ...each,
      job: run.job,
      run: run.id,
    }));
    const changes = [
      ...(ending.changes?.() ?? []),
      ...(ruled ? [waitingChange(run.id, undefined)] : []),
      outcomeChange(run),
      head,
      ...letterChanges(root, ledger, [...messages, ...eventsOf(root, run)]),
    ];
    return { cause: "run", run: run.id, changes };
  });

  if (result.kind === "recorded") markEnded(root, ending.run);
  return result;
}

/** Marks a run that a pause or `after` skipped, as against one that its own steps did. */
export function passedOver(run: RunRecord): RunRecord {
  return { ...run, passedOver: true };
}

export function stamp(root: Root, run: RunRecord, ledger: number): RunRecord {
  const ended = new Date(root.clock.now()).toISOString();
  return { ...run, ended, ledger, commit: root.gitCommit };
}

export function outcomeChange(run: RunRecord): Change {
  return { kind: "write", path: outcomePath(run.id), content: prettyJson(run) };
}

function advance(head: JobHead, run: RunRecord, ruled: boolean): JobHead {
  const { id, slot } = run;
  head = { ...head, ...latest(head, run, ruled) };
  if (parseRunId(id)?.byHand) {
    return { ...head, byHand: run.outcome === "committed" ? { id, slot } : head.byHand };
  }
  // Slots before this one were accounted for when it was taken up.
  const fromMs = Math.max(head.slots?.fromMs ?? 0, Date.parse(slot) + 1);
  return { ...head, slots: head.slots && { ...head.slots, fromMs } };
}

/** Nothing that ends well, but late, may hide how the job has fared since. */
function latest({ last, displaced }: JobHead, run: RunRecord, ruled: boolean): JobHead {
  const isSlot = ({ id }: RunRecord): boolean => !parseRunId(id)?.byHand;
  const isLater = (other?: RunRecord): boolean =>
    Date.parse(other?.slot ?? "") > Date.parse(run.slot);
  const committed = run.outcome === "committed";
  if ((run.outcome === "skipped" || (ruled && committed)) && isLater(last)) return {};

  const newest = [last ?? [], displaced ?? []].flat().filter(isSlot).sort(bySlot).at(-1);
  const isNewest = isSlot(run) && !isLater(newest);
  if (committed) return { last: isSlot(run) && !isNewest ? newest : run, displaced: undefined };
  return { last: run, displaced: isNewest ? undefined : newest };
}
