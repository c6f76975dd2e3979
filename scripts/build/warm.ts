import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../src/core/errors.ts";
import { EXECUTABLE } from "./files.ts";
import { SAMPLE_JOB, startSampleModel, writeSampleRig } from "./sample-rig.ts";

const COMMANDS = [["validate"], ["fire", "note"], ["status"]];
const TIMEOUT_MS = 20_000;

/** Runs the most frequent commands once, so that even a read-only dist/ has their code cache. */
export async function warmCache(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "cronrig-warm-"));
  const rig = join(home, "rig");
  // None of the builder's environment: no proxy, root, secret or V8 flag.
  const env = { HOME: home, CRONRIG_NOW: "2027-01-04T07:00:10Z" };
  const options = { cwd: rig, env, timeout: TIMEOUT_MS };
  const model = await startSampleModel();
  try {
    writeSampleRig(rig, model.url, { note: SAMPLE_JOB });
    for (const words of COMMANDS) {
      await promisify(execFile)(process.execPath, [EXECUTABLE, ...words], options);
    }
  } catch (error) {
    console.warn(`The code cache is not warm, so first runs will be slower. ${messageOf(error)}`);
  } finally {
    model.stop();
    rmSync(home, { recursive: true, force: true });
  }
}
