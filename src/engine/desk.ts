import type { Job } from "../check/job.ts";
import type { RunRecord } from "../core/run.ts";
import { oneLine } from "../core/text.ts";
import { settle } from "../store/finish.ts";
import { type Recorded, recordOutcome } from "../store/outcomes.ts";
import { type Waiting, waitingChange } from "../store/waiting.ts";
import type { Draft } from "./draft.ts";
import type { Memory } from "./memory.ts";
import type { Parts } from "./parts.ts";
import { waitingFor } from "./proposal.ts";
import { recording } from "./recording.ts";
import { RootView, type View } from "./view.ts";

/** Where one attempt reads, and where its outcome goes: the root, or for a trial nowhere. */
export interface Desk {
  view: View;
  isTrial: boolean;
  /** There is a draft only if the outcome is `committed`. */
  record(run: RunRecord, draft: Draft | undefined): Recorded;
}

/** The state of a run when a process takes it up. */
export interface Takeover {
  /** Its outcome so far. */
  replaces?: RunRecord;
  /** The change that a person has approved. */
  approved?: Waiting;
}

export function rootDesk(
  parts: Parts,
  job: Job,
  memory: Memory,
  { replaces, approved }: Takeover,
): Desk {
  const { root, clock } = parts;
  settle(root);
  const base = new RootView(root, job.name);
  const view = recording(base, root, (entry) => memory.note(entry));
  const observations = parts.alone ? [] : base.observations;

  function record(run: RunRecord, draft: Draft | undefined): Recorded {
    const waiting = draft && waitingFor(run, draft, view, clock.now(), approved);
    for (const { to, text } of draft?.messages ?? []) memory.note({ type: "message", to, text });
    memory.flush();
    parts.budget.close();
    if (!draft) return recordOutcome(root, { run, replaces, observations });

    if (waiting && waiting.digest !== approved?.digest) {
      const changed = approved === undefined ? "" : "the change is no longer the one approved: ";
      const reason = changed + oneLine(waiting.question);
      return recordOutcome(root, {
        run: { ...run, outcome: "waiting", reason, files: [] },
        replaces,
        observations,
        changes: () => [waitingChange(run.id, waiting)],
      });
    }
    return recordOutcome(root, {
      run,
      replaces,
      observations,
      changes: () => base.changes(draft),
      messages: draft.messages,
    });
  }
  return { view, isTrial: false, record };
}
