import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { answer, modelServer, type Script, type ScriptedReply } from "../support/model-server.ts";
import { type Files, makeRig, rigYaml, SAYING, type TestRig } from "../support/rig.ts";

export const DAILY = "0 7 * * *";
export const IN_WINDOW = { now: "2027-03-01T07:00:30Z" };

export const FINE = answer({ text: "fine" });
export const SILENCE: ScriptedReply = () => undefined;

export function ask(id: string, more: object = {}) {
  return { id, ask: { text: id, schema: SAYING, ...more } };
}

/** A daily job that may touch any state file. */
export function job(steps: object[], more: object = {}) {
  return { schedule: DAILY, files: { read: ["**"], write: ["**"] }, steps, ...more };
}

/** Asks once, and adds a dated line to log.md. */
export function logger(more: object = {}, question: object = {}) {
  const line = { append: { path: "log.md", text: "{{date}} {{first.text}}\n" } };
  return job([ask("first", question), line], more);
}

/** A rig whose default model follows the script. */
export async function served(script: Script, files: Files, settings: object = {}) {
  const { url, requests } = await modelServer(script);
  const rig = makeRig({ "rig.yaml": rigYaml(url, settings), ...files });
  return {
    ...rig,
    url,
    requests,
    prompts: () => requests.map(({ prompt }) => prompt),
    asked: (count: number) =>
      vi.waitUntil(() => requests.length >= count, { timeout: 30_000, interval: 10 }),
  };
}

/** Saves the wait for a killed process's lock to go stale. */
export function ageLocks({ root }: TestRig) {
  for (const name of readdirSync(join(root, "locks"))) utimesSync(join(root, "locks", name), 0, 0);
}

/** Each file under a folder, with its text. */
export function filesIn(dir: string): Record<string, string> {
  const paths = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: "utf8" }) : [];
  return Object.fromEntries(
    paths
      .filter((path) => statSync(join(dir, path)).isFile())
      .map((path) => [path, readFileSync(join(dir, path), "utf8")]),
  );
}

export function stateOf({ root }: TestRig) {
  return filesIn(join(root, "state"));
}

export async function outcomes(rig: TestRig, name: string, now: string) {
  const runs: { id: string; outcome: string }[] = await rig.json(`runs ${name}`, { now });
  return runs.map(({ id, outcome }) => `${id} ${outcome}`);
}
