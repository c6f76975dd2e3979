import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Every journal entry under a root that has had one run. */
export function journalOf(root: string) {
  return (readdirSync(join(root, "runs"), { recursive: true }) as string[])
    .filter((path) => path.endsWith(".jsonl"))
    .sort()
    .flatMap((path) =>
      readFileSync(join(root, "runs", path), "utf8")
        .trimEnd()
        .split("\n"),
    )
    .map((line) => JSON.parse(line));
}

export function transcriptOf(root: string): string {
  const pieces = journalOf(root).filter(({ type }) => type === "transcript");
  return pieces.map(({ text }) => text).join("");
}
