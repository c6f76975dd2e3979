import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync } from "node:fs";
import { join } from "node:path";
import { Readable, type Writable } from "node:stream";
import { Fault, messageOf } from "../core/errors.ts";
import type { Sandbox, Task } from "../core/sandbox.ts";
import { attend } from "./attend.ts";
import { realPipe } from "./pipe.ts";
import { bubblewrapWords } from "./walls.ts";

const STATUS_FD = 3;
const VARIABLES_FD = 4;
const LONGEST_COMPLAINT = 1000;

export function bubblewrap(env: NodeJS.ProcessEnv, lent: string[]): Sandbox {
  return {
    // The kernel ends a sandbox when its runner dies.
    clear: () => Promise.resolve(),
    run: async (task) => confine(findProgram(env), task, lent),
  };
}

function findProgram({ PATH = "" }: NodeJS.ProcessEnv): string {
  const program = PATH.split(":")
    .filter((folder) => folder.startsWith("/"))
    .map((folder) => join(folder, "bwrap"))
    .find((path) => existsSync(path));
  if (program) return program;
  throw new Fault(
    "exec needs bubblewrap, which is not installed. As root, run: apt-get install bubblewrap",
    { general: true },
  );
}

async function confine(program: string, task: Task, lent: string[]): Promise<number> {
  const channels = ["--json-status-fd", `${STATUS_FD}`, "--args", `${VARIABLES_FD}`];
  // One pipe for both keeps them in order, and a secret in one piece.
  const { reader: stderr, writerFd } = realPipe(join(task.dir, "output"));
  const drained = once(stderr, "close");
  const inAndOut = task.talk ? (["pipe", "pipe"] as const) : (["ignore", writerFd] as const);
  const child = spawn(program, [...channels, ...bubblewrapWords(task, lent)], {
    // bubblewrap itself starts outside the walls, where a step's LD_PRELOAD must not act.
    env: {},
    stdio: [...inAndOut, writerFd, "pipe", "pipe"],
    // Ctrl-C is for the runner, which then ends the sandbox in good order.
    detached: true,
  });
  closeSync(writerFd);
  await once(child, "spawn").catch((error: unknown) => {
    throw cannotMake(messageOf(error));
  });
  const [stdin, speech, , reports, variables] = child.stdio as unknown as Pipes;
  const words = Object.entries(task.env).map(([name, value]) => `--setenv\0${name}\0${value}\0`);
  variables.on("error", () => undefined).end(words.join(""));

  let status = "";
  let complaint = "";
  reports.on("data", (bytes: Buffer) => (status += bytes.toString()));
  stderr.on("data", (bytes: Buffer) => {
    if (complaint.length < LONGEST_COMPLAINT) complaint += bytes.toString();
  });
  // bubblewrap reports an exit code only for a program that it has started.
  const hasRun = (): boolean => status.includes('"exit-code"');

  const stop = (): void => {
    // Killing the first process inside makes bubblewrap wait for all the others to die.
    const pid = /"child-pid": *(\d+)\D/.exec(status)?.[1];
    if (child.exitCode !== null || hasRun()) return;
    if (pid === undefined) reports.once("data", stop);
    else killQuietly(Number(pid));
  };
  const exit = Promise.all([once(child, "close"), drained]).then(() => child.exitCode ?? 137);
  const stdout = speech ?? Readable.from([]);
  return attend(task, { stdin, stdout, stderr, exit, stop }).finally(() => {
    if (!hasRun() && complaint.startsWith("bwrap:")) throw cannotMake(complaint.trim());
  });
}

type Pipes = [Writable | null, Readable | null, null, Readable, Writable];

function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}

function cannotMake(cause: string): Fault {
  return new Fault(
    `bubblewrap cannot make a sandbox here (${cause}). Check sandbox.lend, and that user ` +
      "namespaces are allowed",
    { general: true },
  );
}
