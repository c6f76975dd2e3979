// Builds dist/ and schema/. Does nothing if no input has changed, unless given --force.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { messageOf } from "../src/core/errors.ts";
import { DIST_DIR, readIfPresent, writeIfChanged } from "./build/files.ts";
import { stampOfInputs, stampOfOutputs } from "./build/stamp.ts";

const STAMP = join(DIST_DIR, "cache/stamp");

async function build(force: boolean): Promise<void> {
  const inputs = stampOfInputs();
  if (!force && readIfPresent(STAMP) === inputs + stampOfOutputs()) return;
  const { writeOutputs } = await import("./build/outputs.ts");
  await writeOutputs();
  writeIfChanged(STAMP, inputs + stampOfOutputs());
}

// Builds take turns, so that a slow one never overwrites the work of a later one.
mkdirSync(join(DIST_DIR, "cache"), { recursive: true });
const release = await lockfile.lock(STAMP, {
  realpath: false,
  stale: 30_000,
  retries: { retries: 900, factor: 1, minTimeout: 200 },
});
try {
  await build(process.argv.includes("--force"));
} catch (error) {
  console.error(`The build failed. ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  await release();
}
