// What is said to Slurm itself.
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { MINUTE_MS, parseDuration, SECOND_MS } from "../../core/duration.ts";
import { Fault } from "../../core/errors.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { SandboxSettings } from "../../rig/sandbox.ts";
import { NODE_SCRIPT } from "./script.ts";

const CLEAR_MS = 5 * SECOND_MS;
const POLL_MS = SECOND_MS / 2;

/** No secret, and nothing of a batch job that the runner may be in: each task is a job of its own. */
const INHERITED = ["PATH", "HOME", "SLURM_CONF", "SLURM_CONF_SERVER"];

const CLIENT = { extendEnv: false, reject: false, cwd: "/" } as const;

export function clientOptions(env: NodeJS.ProcessEnv): typeof CLIENT & { env: typeof env } {
  const kept = Object.fromEntries(INHERITED.map((name) => [name, env[name]]));
  return { ...CLIENT, env: kept };
}

export function srunWords(name: string, settings: SandboxSettings, avoided: string[]): string[] {
  const { partition, account, cpus, memory, time } = settings;
  const options = {
    "job-name": name,
    nodes: 1,
    ntasks: 1,
    export: "NONE",
    chdir: "/",
    partition,
    account,
    "cpus-per-task": cpus,
    mem: memory,
    time: time && Math.max(1, Math.ceil(parseDuration(time) / MINUTE_MS)),
    exclude: avoided.join(",") || undefined,
  };
  const flags = Object.entries(options).flatMap(([option, value]) =>
    value === undefined ? [] : [`--${option}=${value}`],
  );
  return ["srun", "--quiet", ...flags, "/bin/bash", "--norc", "-c", NODE_SCRIPT];
}

export async function cancel(name: string, env: NodeJS.ProcessEnv): Promise<void> {
  const { failed, stderr } = await ask(["scancel"], name, env);
  if (failed) throw refusal(stderr);
}

/** Cancels a job, and waits until its node has ended it. */
export async function clear(name: string, env: NodeJS.ProcessEnv): Promise<void> {
  await cancel(name, env);
  for (let waitedMs = 0; waitedMs < CLEAR_MS; waitedMs += POLL_MS) {
    const { failed, stdout } = await ask(["squeue", "--noheader"], name, env);
    if (!failed && stdout === "") return;
    await sleep(POLL_MS);
  }
  throw new Fault(`Slurm has not yet ended ${name}. Check \`squeue\``, { passing: true });
}

export interface JobRecord {
  id: number;
  state: string;
  node: string;
}

/** The newest job of a name, while the controller remembers it. */
export async function lastJob(
  name: string,
  env: NodeJS.ProcessEnv,
): Promise<JobRecord | undefined> {
  const fields = "--Format=JobID:|,State:|,NodeList:|,Reason:|";
  const { stdout } = await ask(["squeue", "--noheader", "--states=all", fields], name, env);
  const jobs = stdout.split("\n").filter(Boolean);
  const records = jobs.map((line) => {
    const [id, state = "", node = "", reason] = line.split("|");
    // A job that has run out of time is COMPLETING for a moment, but its reason is already set.
    return { id: Number(id), state: reason === "TimeLimit" ? "TIMEOUT" : state, node };
  });
  return records.sort((a, b) => a.id - b.id).at(-1);
}

export function refusal(complaint: string): Fault {
  const options = {
    general: true,
    passing: /Unable to contact|timed out|temporar/i.test(complaint),
  };
  if (complaint === "" || complaint.startsWith("setpriv:")) {
    return new Fault(
      "exec needs Slurm's commands and setpriv. Install slurm-client and util-linux",
      options,
    );
  }
  const cause = clip(oneLine(complaint.replace(/^\w+: (error|fatal): /gm, "").trim()), 300);
  return new Fault(`Slurm refused (${cause}). Check \`sinfo\`, and sandbox in rig.yaml`, options);
}

function ask(
  [program = "", ...words]: string[],
  name: string,
  env: NodeJS.ProcessEnv,
): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  return execa(program, [...words, `--name=${name}`, `--user=${process.getuid?.()}`], {
    ...clientOptions(env),
    stdin: "ignore",
    timeout: MINUTE_MS,
  });
}
