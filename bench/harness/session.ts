import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { startSampleModel } from "../../scripts/build/sample-rig.ts";
import { PACKAGE_DIR } from "../../src/core/package.ts";
import { Bench } from "./bench.ts";

const PAGE = join(PACKAGE_DIR, "docs/performance.md");

/** Lends the work a model and a scratch folder, and gives its table under a caption. */
export async function measured(
  clock: "wall" | "cpu",
  work: (bench: Bench) => Promise<string>,
): Promise<string> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  const caption =
    `${clock === "cpu" ? "CPU" : "Wall"} time, Node ${process.versions.node}, ${machine}. ` +
    `Load average at the start: ${loadavg()[0]?.toFixed(1)}.`;
  const scratch = mkdtempSync(join(tmpdir(), "cronrig-bench-"));
  const bench = new Bench(await startSampleModel(), scratch, clock);
  try {
    return `\n${caption}\n\n${await work(bench)}\n\n`;
  } finally {
    bench.model.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Replaces one marked part of the performance page. */
export function publish(part: "figures" | "survey", text: string): void {
  const marked = new RegExp(`(?<=<!-- ${part} -->\\n)[^]*(?=<!-- /${part} -->)`);
  writeFileSync(
    PAGE,
    readFileSync(PAGE, "utf8").replace(marked, () => text),
  );
}
