import { PassThrough } from "node:stream";
import { asFault, Fault } from "../../core/errors.ts";
import { randomHex } from "../../core/hash.ts";
import type { Task } from "../../core/sandbox.ts";
import { clip, oneLine } from "../../core/text.ts";
import { attend } from "../attend.ts";
import { Link } from "./link.ts";
import { pack } from "./pack.ts";
import { unpack } from "./unpack.ts";

export interface Route {
  srun: string[];
  env: NodeJS.ProcessEnv;
  lent: string[];
}

/** Either the task came back whole, or its tree is as it was and only Slurm knows why. */
export type Outcome = { code: number } | { started: boolean; complaint: string };

/** Sends a task to a node once. */
export async function dispatch(task: Task, { srun, env, lent }: Route): Promise<Outcome> {
  const mark = randomHex(16);
  const link = new Link(srun, env, mark);
  const told = new PassThrough();
  if (!task.talk) told.end();
  link.send(pack(task, { mark, lent, told }));
  task.signal.addEventListener("abort", link.withdraw);
  try {
    const greeting = await link.parts.untilMark(() => undefined);
    checkFit(greeting, link);
    const started = greeting !== undefined;
    const code = started ? await follow(task, link, told) : undefined;
    const adopt = code === 0 ? await receive(task, link) : () => undefined;
    const whole = await link.finish();
    if (!whole || !adopt || code === undefined) return { started, complaint: link.complaint };
    adopt();
    return { code };
  } finally {
    if (task.signal.aborted) link.withdraw();
    await link.finish();
    told.destroy();
    task.signal.removeEventListener("abort", link.withdraw);
    task.signal.throwIfAborted();
  }
}

/** Gives the program's exit code, or nothing if its node fell silent. */
async function follow(task: Task, link: Link, told: PassThrough): Promise<number | undefined> {
  const said = new PassThrough();
  const heard = link.parts.untilMark((bytes) => said.write(bytes)).finally(() => said.end());
  const exit = heard.then((line) => Number(line?.split(" ")[1]));
  const running = { stdin: told, stdout: said, stderr: link.stderr, exit, stop: link.stop };

  // A running program is stopped by its node, which then confirms that it is dead.
  task.signal.removeEventListener("abort", link.withdraw);
  const attended = attend(task, running);
  // A talk also fails when its node is lost, and that is no fault of the agent's.
  await attended.catch(() => undefined);
  task.signal.addEventListener("abort", link.withdraw);

  const line = await heard;
  if (line === undefined) return undefined;
  link.relax();
  if (line.startsWith("unfit ")) await link.finish();
  checkFit(line, link);
  return attended;
}

/** Gives nothing if the archive was cut short. */
async function receive(task: Task, link: Link): Promise<(() => void) | undefined> {
  try {
    return await unpack(link.parts.rest(), task.dir);
  } catch (error) {
    link.withdraw();
    const fault = asFault(error);
    if (fault) throw fault;
    return undefined;
  }
}

function checkFit(line: string | undefined, { unsent, complaint }: Link): void {
  if (unsent) throw unsent;
  if (!line?.startsWith("unfit ")) return;
  const cause = [line.slice("unfit ".length), ...(/^bwrap: .*/m.exec(complaint) ?? [])].join(": ");
  throw new Fault(
    `a Slurm node cannot run agents (${clip(oneLine(cause), 300)}). Check sandbox.lend, and ` +
      "that every node of the partition has bubblewrap, user namespaces and room in /tmp",
    { general: true },
  );
}
