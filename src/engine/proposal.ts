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

/**
 * What `approve` steps have asked of a person, if they have. A run that has once been put to a
 * person stays theirs to rule on, even if its steps no longer ask.
 */
export function waitingFor(
  run: RunRecord,
  draft: Draft,
  view: View,
  nowMs: number,
  earlier: Waiting | undefined,
): Waiting | undefined {
  const changesAnything = draft.paths().length > 0 || draft.messages.length > 0;
  const asked = askedBy(draft, nowMs) ?? (changesAnything ? earlier : undefined);
  if (!asked) return undefined;
  const { question, expires } = asked;
  const proposal = proposalOf(draft, view);
  const digest = sha256(JSON.stringify([question, proposal]));
  return { id: run.id, job: run.job, slot: run.slot, question, digest, expires, ...proposal };
}

function askedBy(
  { holds }: Draft,
  nowMs: number,
): Pick<Waiting, "question" | "expires"> | undefined {
  if (holds.length === 0) return undefined;
  const forMs = holds.reduce((least, hold) => Math.min(least, hold.forMs), Infinity);
  return {
    question: [...new Set(holds.map(({ message }) => message))].join("\n"),
    expires: new Date(nowMs + forMs).toISOString(),
  };
}
