// npm run bench [-- NAME… | --cpu | --write]. docs/performance.md gives the method.
import { parseArgs } from "node:util";
import { messageOf } from "../src/core/errors.ts";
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
import { tail } from "./goals/tail.ts";
import { timer } from "./goals/timer.ts";
import { unseen } from "./goals/unseen.ts";
import { validate } from "./goals/validate.ts";
import type { Bench } from "./harness/bench.ts";
import { measured, publish } from "./harness/session.ts";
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
  each,
  unseen,
  tail,
  exec,
  timer,
};
/** Their figures are in docs/fleets.md, so they run only by name. */
const ALL: Record<string, Goal> = { ...GOALS, commits, fleet };

async function main(): Promise<void> {
  const { values: flags, positionals: names } = parseArgs({
    options: { cpu: { type: "boolean" }, write: { type: "boolean" } },
    allowPositionals: true,
  });
  const unknown = names.find((name) => !Object.hasOwn(ALL, name));
  if (unknown) throw new Error(`No goal is "${unknown}". ${suggest(unknown, Object.keys(ALL))}`);
  if (flags.write && names.length > 0) throw new Error("--write needs every goal. Name none");

  const chosen = Object.entries(names.length > 0 ? ALL : GOALS).filter(
    ([name]) => names.length === 0 || names.includes(name),
  );
  const figures = await measured(flags.cpu ? "cpu" : "wall", (bench) => measure(chosen, bench));
  process.stdout.write(figures);
  if (flags.write && !process.exitCode) publish("figures", figures);
}

/** A goal that cannot be measured fails the benchmark, but the others still report. */
async function measure(goals: [string, Goal][], bench: Bench): Promise<string> {
  const rows: Row[] = [];
  for (const [name, goal] of goals) {
    console.error(`Measuring ${name}…`);
    await goal(bench).then((found) => rows.push(...found), fail);
  }
  return table(rows);
}

function fail(error: unknown): void {
  console.error(messageOf(error));
  process.exitCode = 1;
}

await main().catch(fail);
