import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

const NEXT = "{{add count.json.total 1}}";

export const COUNTER_SEEDS = { "seeds/count.json": '{"total":0}', "seeds/log.jsonl": "" };

/** Raises a counter, and says so in a log and in a new file. */
export const COUNTER_JOB = {
  files: { read: ["**"], write: ["**"] },
  retry: { attempts: 100, backoff: "1ms" },
  steps: [
    { id: "count", read: { path: "count.json" } },
    { write: { path: "count.json", text: `{ "total": ${NEXT} }` } },
    { append: { path: "log.jsonl", text: `{"total":${NEXT},"run":"{{run}}"}\n` } },
    { write: { path: `notes/${NEXT}.md`, text: "{{run}}" } },
  ],
};

/** Checks that the counter, the log, the notes and the outcomes agree. Gives the runs in order. */
export function checkCounter(root: string): string[] {
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  const lines = read("state/log.jsonl").split("\n").slice(0, -1);
  const entries = lines.map((line) => JSON.parse(line));
  const runs = entries.map(({ run }) => run);
  expect(entries.map(({ total }) => total)).toEqual(entries.map((_, index) => index + 1));
  expect(JSON.parse(read("state/count.json"))).toEqual({ total: runs.length });
  expect(entries.map(({ total }) => read(`state/notes/${total}.md`))).toEqual(runs);
  expect(readdirSync(join(root, "state/notes"))).toHaveLength(runs.length);
  expect(existsSync(join(root, "conflicts"))).toBe(false);

  const committed = readdirSync(join(root, "runs"), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".json"))
    .map((path) => JSON.parse(read(`runs/${path}`)))
    .filter(({ outcome }) => outcome === "committed")
    .sort((a, b) => a.ledger - b.ledger);
  expect(committed.map(({ id }) => id)).toEqual(runs);
  return runs;
}
