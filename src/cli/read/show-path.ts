import { codeOf, UsageError } from "../../core/errors.ts";
import { clip, oneLine, plural } from "../../core/text.ts";
import {
  contentOf,
  type History,
  isKept,
  type Version,
  versionNumbered,
} from "../../history/versions.ts";
import type { Folder } from "../../store/folder.ts";
import { readJournal } from "../../store/journal.ts";
import { readRun } from "../../store/runs.ts";
import { HANDED_OVER, type Result, wholeNumber } from "../command.ts";
import type { Session } from "../session.ts";
import { lines, styled, type Text } from "../text.ts";

export interface PathOptions {
  last?: string;
  print?: string;
}

interface Described extends Version {
  kept: boolean;
  models: string[];
  prompts: { place: string; model: string; prompt: string }[];
}

const PROMPTS_SHOWN = 3;
const PROMPT_CHARACTERS = 100;

export function showPath(session: Session, history: History, options: PathOptions): Result {
  if (options.print !== undefined) {
    return print(session, history, wholeNumber("--print", options.print));
  }
  const { root } = session;
  const { path } = history;
  const versions = history.versions
    .slice(-wholeNumber("--last", options.last ?? "100"))
    .map((version) => ({
      ...version,
      kept: isKept(root, history, version),
      ...behind(root, version.run),
    }));
  return {
    json: { path, versions },
    text: lines([
      styled("bold", `${path} has ${plural(history.versions.length, "version")}`),
      ...versions.flatMap(versionText),
      styled("dim", `Print one with: cronrig show ${path} --print N`),
    ]),
  };
}

/** The run's record names its models for good. Its prompts last as long as its journal. */
function behind(root: Folder, id: string | null): Pick<Described, "models" | "prompts"> {
  if (id === null) return { models: [], prompts: [] };
  const prompts = new Map<string, Described["prompts"][number]>();
  for (const entry of readJournal(root, id).entries) {
    if (entry.type !== "call" || entry.problem !== undefined) continue;
    const { place, model, turns } = entry;
    prompts.set(place, { place, model, prompt: turns[0]?.content ?? "" });
  }
  return { models: readRun(root, id)?.models ?? [], prompts: [...prompts.values()] };
}

function versionText(described: Described): Text[] {
  const { version, hash, cause, at, run, commit, kept, models, prompts } = described;
  const facts = [
    at === null ? "by hand" : `${at.slice(0, 19)}Z`,
    ...(at === null ? [] : [run ?? cause]),
    ...models,
    ...(commit ? [`rig at ${commit.slice(0, 12)}`] : []),
    ...(hash === null ? ["(deleted)"] : []),
    ...(kept ? [] : ["(no longer kept)"]),
  ];
  const asked = prompts
    .slice(0, PROMPTS_SHOWN)
    .map(({ place, prompt }) => `${place}: ${clip(oneLine(prompt), PROMPT_CHARACTERS)}`);
  if (prompts.length > PROMPTS_SHOWN) asked.push(`and ${prompts.length - PROMPTS_SHOWN} more`);
  return [
    [styled("cyan", String(version).padStart(4)), `  ${facts.join("  ")}`],
    ...asked.map((line) => styled("dim", `      ${line}`)),
  ];
}

/** A pipe or a file gets the very bytes. A terminal gets them as harmless text. */
function print({ root, output }: Session, history: History, number: number): Result {
  const { path } = history;
  const content = contentOf(root, history, versionNumbered(history, number));
  if (!content) throw new UsageError(`version ${number} is the deletion of ${path}. Pick another`);
  if (output.json || process.stdout.isTTY) {
    const text = content.toString();
    return { json: { path, version: number, text }, text: text.replace(/\n$/, "") };
  }
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
  process.stdout.write(content);
  return HANDED_OVER;
}
