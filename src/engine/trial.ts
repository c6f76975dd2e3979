import type { Job } from "../check/job.ts";
import type { JournalEntry, Proposal, RunRecord } from "../core/run.ts";
import { secretsOfChannel } from "../rig/channels.ts";
import { listSeeds } from "../rig/seeds.ts";
import { settle } from "../store/finish.ts";
import { type JournalWriter, readJournal } from "../store/journal.ts";
import { freshSeeds } from "../store/seeds.ts";
import { checkTargets } from "../store/targets.ts";
import { hindrance } from "./after.ts";
import { fromNow, slotOf } from "./by-hand.ts";
import { pursue, unstarted } from "./loop.ts";
import { Memory } from "./memory.ts";
import type { Parts, Run } from "./parts.ts";
import { proposalOf } from "./proposal.ts";
import { recorded } from "./recording.ts";
import { RootView, type View } from "./view.ts";

/** A run that left no trace, and what it would have committed. */
export interface Trial extends Proposal {
  run: RunRecord;
  /** It would first have waited for approval. */
  held: boolean;
}

const NOTHING = { changes: [], messages: [], held: false };

const nothing = (): void => undefined;
const NO_JOURNAL: JournalWriter = { note: nothing, write: nothing, flush: nothing, close: nothing };

/** Runs a job on the real state and commits nothing. Its calls are real, and are budgeted. */
export async function dryRun(parts: Parts, job: Job, run: Run): Promise<Trial> {
  const { root } = parts;
  settle(root);
  const hindered = hindrance(parts, job, run.slot);
  if (hindered) return { run: unstarted(job, run, hindered.outcome, hindered.reason), ...NOTHING };
  const seeds = freshSeeds(root, listSeeds(parts.rig.dir));
  return trial(parts, job, run, [], () => new RootView(root, job.name, seeds));
}

/** Runs today's job on what a past run saw and was answered. */
export function replay(parts: Parts, job: Job, past: RunRecord): Promise<Trial> {
  const { root } = parts;
  const { entries } = readJournal(root, past.id);
  const known = entries.filter(({ type }) => type === "call" || type === "result");
  const run = fromNow(parts, job, past.id, slotOf(job, past));
  return trial(parts, job, run, known, () => recorded(entries, root, new RootView(root, job.name)));
}

async function trial(
  parts: Parts,
  job: Job,
  run: Run,
  known: JournalEntry[],
  look: () => View,
): Promise<Trial> {
  let proposed: Omit<Trial, "run"> = NOTHING;
  // A trial sends nothing, so a channel's secret must not be demanded before the first step.
  const unsent = Object.values(parts.rig.channels).flatMap(secretsOfChannel);
  const secrets = new Set([...job.needs.secrets].filter((name) => !unsent.includes(name)));
  const tried = { ...job, needs: { ...job.needs, secrets } };
  const ended = await pursue(parts, tried, run, new Memory(known, NO_JOURNAL, undefined), () => {
    const view = look();
    return {
      view,
      isTrial: true,
      record(record, draft) {
        parts.budget.close();
        checkTargets(
          parts.root,
          record.files.map((path) => ({ path: `state/${path}` })),
        );
        proposed = draft ? { ...proposalOf(draft, view), held: draft.holds.length > 0 } : NOTHING;
        return { kind: "recorded", run: record };
      },
    };
  });
  return { run: ended, ...proposed };
}
