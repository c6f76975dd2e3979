import type { Outgoing, RunRecord } from "../core/run.ts";
import { writing } from "../engine/draft.ts";
import type { Trial } from "../engine/trial.ts";
import type { Folder } from "../store/folder.ts";
import { lastAttempt, readJournal } from "../store/journal.ts";
import { readRecord } from "../store/ledger.ts";
import { readVersion } from "../store/versions.ts";
import { readWaiting } from "../store/waiting.ts";
import { readAdded } from "./changes.ts";
import { unifiedDiff } from "./diff.ts";

export interface Difference {
  /** `outcome`, `messages`, or a state file's path. */
  what: string;
  diff: string;
}

/** How a replay's result departs from the run's own. */
export function differences(root: Folder, past: RunRecord, trial: Trial): Difference[] {
  const { entries } = readJournal(root, past.id);
  const sent = lastAttempt(entries).filter((entry) => entry.type === "message");
  // Whether a person has approved it yet is no part of what the job does.
  const outcome = past.outcome === "waiting" ? "committed" : past.outcome;
  const ending = (run: RunRecord, word: string): string =>
    `${word}${run.reason && run.outcome !== "waiting" ? `: ${run.reason}` : ""}\n`;

  const before = written(root, past);
  const after = new Map(trial.changes.map((change) => [change.path, change]));
  const files = [...new Set([...before.keys(), ...after.keys()])].map((path) => {
    const [then, now] = [before.get(path), after.get(path)];
    // A commit ends a file's open last line before it appends, which is not the job's doing.
    const same = now?.append && then === `\n${now.after}`;
    return [path, then, same ? then : (now?.after ?? undefined)] as const;
  });
  const pairs = [
    ["outcome", ending(past, outcome), ending(trial.run, trial.run.outcome)] as const,
    ...files,
    ["messages", messagesText(sent), messagesText(trial.messages)] as const,
  ];
  return pairs.flatMap(([what, then, now]) =>
    then === now ? [] : [{ what, diff: unifiedDiff(what, then, now) }],
  );
}

/** Each file's new content, or for an append what was added. */
function written(root: Folder, run: RunRecord): Map<string, string | undefined> {
  const waiting = readWaiting(root, run.id);
  if (waiting) return new Map(waiting.changes.map(({ path, after }) => [path, after ?? undefined]));
  const changes = run.ledger === undefined ? [] : (readRecord(root, run.ledger)?.changes ?? []);
  return new Map(
    changes
      .filter(({ path }) => path.startsWith("state/"))
      .map(({ path, before, after, appendedAt }) => {
        const name = path.slice("state/".length);
        if (after === null) return [name, undefined];
        const bytes =
          appendedAt === undefined
            ? readVersion(root, after)
            : readAdded(root, before, after, appendedAt);
        return [name, bytes ? writing(bytes).text : "(this version is no longer kept)\n"];
      }),
  );
}

function messagesText(messages: Outgoing[]): string {
  return messages.map(({ to, text }) => `to ${to}:\n${text}\n`).join("");
}
