import { sha256 } from "../core/hash.ts";
import type { Proposal, RunRecord } from "../core/run.ts";
import type { Waiting } from "../store/waiting.ts";
import type { Draft } from "./draft.ts";
import type { View } from "./view.ts";

/** A draft as a person is shown it. An append stands alone: it suits whatever the file has become. */
export function proposalOf(draft: Draft, view: View): Proposal {
  const changes = draft.paths().flatMap((path) => {
    const edit = draft.editOf(path);
    if (!edit) return [];
    const before = edit.kind === "append" ? "" : (view.read(path)?.toString() ?? null);
    return [
      {
        path,
        append: edit.kind === "append",
        before,
        after: edit.kind === "delete" ? null : edit.text,
      },
    ];
  });
  return { changes, messages: draft.messages };
}

/** What `approve` steps have asked of a person, if they have. */
export function waitingFor(
  run: RunRecord,
  draft: Draft,
  view: View,
  nowMs: number,
): Waiting | undefined {
  if (draft.holds.length === 0) return undefined;
  const question = [...new Set(draft.holds.map(({ message }) => message))].join("\n");
  const proposal = proposalOf(draft, view);
  const forMs = draft.holds.reduce((least, hold) => Math.min(least, hold.forMs), Infinity);
  return {
    id: run.id,
    job: run.job,
    slot: run.slot,
    question,
    digest: sha256(JSON.stringify([question, proposal])),
    expires: new Date(nowMs + forMs).toISOString(),
    ...proposal,
  };
}
