import { prettyJson } from "../../core/json.ts";
import { type CallEntry, type RunRecord, type Stamped, summarise } from "../../core/run.ts";
import { oneLine } from "../../core/text.ts";
import { changesOf } from "../../report/changes.ts";
import { diffsOf } from "../../report/proposal.ts";
import { readJournal } from "../../store/journal.ts";
import { readWaiting, type Waiting } from "../../store/waiting.ts";
import type { Result } from "../command.ts";
import { howToRule, messageText, waitingText } from "../proposal-text.ts";
import { runText, usageText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { diffText, indented, lines, styled, type Text } from "../text.ts";

export function showRun({ root }: Session, run: RunRecord): Result {
  const { entries, damage } = readJournal(root, run.id);
  const changes = changesOf(root, run);
  const waiting = readWaiting(root, run.id);
  const commit = run.commit ?? null;
  // A waiting run's messages are shown with its change.
  const shown = waiting ? entries.filter(({ type }) => type !== "message") : entries;
  return {
    json: {
      ...summarise(run),
      commit,
      warnings: run.warnings ?? [],
      journal: entries,
      changes,
      ...(waiting && proposed(waiting)),
    },
    text: lines([
      runText(run),
      ...(commit ? [styled("dim", `  from the rig at ${commit.slice(0, 12)}`)] : []),
      ...damage.map(({ path, line }) => styled("red", `${root.path(path)}:${line} is damaged`)),
      ...joinTranscripts(shown).flatMap(entryText),
      ...changes.flatMap(({ diff }) => ["", diffText(diff)]),
      ...(waiting ? ["", waitingText(waiting), howToRule(waiting)] : []),
    ]),
  };
}

function proposed(waiting: Waiting): object {
  const { question, digest, expires, messages } = waiting;
  return { question, digest, expires, changes: diffsOf(waiting), messages };
}

/** An agent's output is journalled piece by piece, and agents may run side by side. */
function joinTranscripts(entries: Stamped[]): Stamped[] {
  const open = new Map<string, { text: string }>();
  return entries.flatMap((entry): Stamped[] => {
    if (entry.type === "attempt") open.clear();
    if (entry.type !== "transcript") return [entry];
    const earlier = open.get(entry.place);
    if (earlier) {
      earlier.text += entry.text;
      return [];
    }
    const first = { ...entry };
    open.set(entry.place, first);
    return [first];
  });
}

function entryText(entry: Stamped): Text[] {
  switch (entry.type) {
    case "attempt":
      return ["", styled("bold", `Attempt ${entry.number}, at ${entry.at}`)];
    case "step":
      return [[styled("cyan", stepTitle(entry)), ` ${oneLine(entry.detail)}`]];
    case "call":
      return callText(entry);
    case "transcript":
      return section(`${entry.place} printed`, entry.text);
    case "permission":
      return [
        `${entry.place} was ${entry.allowed ? "allowed" : "refused"} ${entry.kind}: ${entry.title}`,
      ];
    case "message":
      return [messageText(entry)];
    case "error":
      return [styled("red", oneLine(entry.message))];
    default:
      return [];
  }
}

/** A step with no id has its kind in its place already, as in `write#2`. */
function stepTitle({ kind, place }: { kind: string; place: string }): string {
  return new RegExp(`\\b${kind}#\\d+$`).test(place) ? place : `${kind} ${place}`;
}

function callText(call: CallEntry): Text[] {
  const { place, model, system, turns, text, value, problem, usage } = call;
  const repair = turns.length > 1;
  return [
    styled("dim", `┌ ${place} asks ${model} (${usageText(usage)})`),
    ...(system === undefined || repair ? [] : section("persona", system)),
    ...section(repair ? "repair" : "prompt", turns.at(-1)?.content ?? ""),
    ...section("answer", value === undefined ? text : prettyJson(value)),
    ...(problem === undefined ? [] : [styled("red", `  refused: ${oneLine(problem)}`)]),
  ];
}

export function section(title: string, body: string): Text[] {
  return [styled("dim", `  ${title}`), indented(body, 4)];
}
