// npm run bench [-- NAME… | --cpu | --write]. docs/performance.md gives the method.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startSampleModel } from "../scripts/build/sample-rig.ts";
import { messageOf } from "../src/core/errors.ts";
import { PACKAGE_DIR } from "../src/core/package.ts";
import { suggest } from "../src/core/text.ts";
import { backup } from "./goals/backup.ts";
import { each } from "./goals/each.ts";
import { exec } from "./goals/exec.ts";
import { fire } from "./goals/fire.ts";
import { commits, fleet } from "./goals/fleet.ts";
import { history } from "./goals/history.ts";
import { jobs } from "./goals/jobs.ts";
import { rehearse } from "./goals/rehearse.ts";
import { resume } from "./goals/resume.ts";
import { scale } from "./goals/scale.ts";
import { steps } from "./goals/steps.ts";
import { survey } from "./goals/survey.ts";
import { tail } from "./goals/tail.ts";
import { timer } from "./goals/timer.ts";
import { unseen } from "./goals/unseen.ts";
import { validate } from "./goals/validate.ts";
import { Bench } from "./harness/bench.ts";
import { type Goal, type Row, table } from "./harness/table.ts";

const GOALS: Record<string, Goal> = {
  fire,
  steps,
  resume,
  jobs,
  validate,
  rehearse,
  history,
  scale,
  backup,
  survey,
  each,
  unseen,
  tail,
  exec,
  timer,
  commits,
  fleet,
};
const PAGE = join(PACKAGE_DIR, "docs/performance.md");
const FIGURES = /(?<=<!-- figures -->\n)[^]*(?=<!-- \/figures -->)/;

async function main(): Promise<void> {
  const { values: flags, positionals: names } = parseArgs({
    options: { cpu: { type: "boolean" }, write: { type: "boolean" } },
    allowPositionals: true,
  });
  const unknown = names.find((name) => !Object.hasOwn(GOALS, name));
  if (unknown) throw new Error(`No goal is "${unknown}". ${suggest(unknown, Object.keys(GOALS))}`);
  if (flags.write && names.length > 0) throw new Error("--write needs every goal. Name none");

  const clock = flags.cpu ? "cpu" : "wall";
  const chosen = Object.entries(GOALS).filter(([name]) => !names.length || names.includes(name));
  const load = `Load average at the start: ${loadavg()[0]?.toFixed(1)}.`;
  const rows = await measure(chosen, clock);
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  const caption = `${flags.cpu ? "CPU" : "Wall"} time, Node ${process.versions.node}, ${machine}.`;
  const figures = `\n${caption} ${load}\n\n${table(rows)}\n\n`;
  process.stdout.write(figures);

  if (flags.write && !process.exitCode) {
    const page = readFileSync(PAGE, "utf8").replace(FIGURES, () => figures);
    writeFileSync(PAGE, page);
  }
}

/** A goal that cannot be measured fails the benchmark, but the others still report. */
async function measure(goals: [string, Goal][], clock: "wall" | "cpu"): Promise<Row[]> {
  const scratch = mkdtempSync(join(tmpdir(), "cronrig-bench-"));
  const bench = new Bench(await startSampleModel(), scratch, clock);
  const rows: Row[] = [];
  for (const [name, goal] of goals) {
    console.error(`Measuring ${name}…`);
    await goal(bench).then((measured) => rows.push(...measured), fail);
  }
  bench.model.stop();
  rmSync(scratch, { recursive: true, force: true });
  return rows;
}

function fail(error: unknown): void {
  console.error(messageOf(error));
  process.exitCode = 1;
}

await main().catch(fail);
