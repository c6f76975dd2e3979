/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into JSON output */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { type Files, REPOSITORY, SAYING } from "../../../support/rig.ts";
import { pageBlocks, until, type Vps } from "../vps.ts";

/** Puts `cronrig` on the user's path, from the packed package. */
export async function installCronrig(vps: Vps) {
  const folder = mkdtempSync(join(tmpdir(), "cronrig-pack-"));
  try {
    const flags = ["--silent", "--ignore-scripts", "--pack-destination", folder];
    const { stdout } = await execa("npm", ["pack", ...flags], { cwd: REPOSITORY });
    await vps.copyIn(join(folder, stdout), "cronrig");
  } finally {
    rmSync(folder, { recursive: true });
  }
  await vps.user(pageBlocks("Install cronrig")[1]);
}

/** A rig that `init` made, with these files in place of the starter's job. Not yet deployed. */
export async function initRig(vps: Vps, name: string, files: Files) {
  await vps.user(`${pageBlocks("Make a rig")[0].replaceAll("my-rig", name)}\nrm jobs/*`);
  await vps.write(name, files);
  return rigOn(vps, name);
}

/** Drives the rig `name`, whose checkout is `folder`. */
export function rigOn(vps: Vps, name: string, folder = name, cronrig = "cronrig") {
  const sh: Vps["user"] = (script, options) => vps.user(`cd ${folder}\n${script}`, options);
  const unit = (job: string) => `cronrig-${name}-${job}`;

  /** A command's `--json` result, whatever its exit code. */
  async function json(line: string): Promise<any> {
    const { stdout, stderr } = await sh(`${cronrig} ${line} --json`, { reject: false });
    if (stdout === "") throw new Error(`${line} gave no result: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** A property of a job's service, as systemd has it. */
  async function property(job: string, key: string) {
    return (await sh(`systemctl --user show --value -p ${key} ${unit(job)}.service`)).stdout;
  }

  /** Runs the commands under a heading of the deployment page, for this rig. */
  function follow(heading: string, block = 0) {
    return sh(pageBlocks(heading)[block].replaceAll("my-rig", name));
  }

  /** Waits for a run with this outcome, and for its unit to end. */
  async function outcome(job: string, wanted: string, limitMs = 100_000) {
    const find = async () =>
      (await property(job, "MainPID")) === "0" &&
      (await property(job, "ControlPID")) === "0" &&
      (await json(`runs ${job}`)).find((run: any) => run.outcome === wanted);
    return until(`${job} to be ${wanted}`, find, limitMs).catch(async (error) => {
      const { stdout } = await sh(`journalctl --user --lines 60 --unit '${unit("*")}'`);
      throw new Error(`${error.message}\n${stdout}`);
    });
  }

  return {
    name,
    sh,
    json,
    unit,
    property,
    follow,
    outcome,
    root: `~/.local/state/cronrig/${name}`,
    deploy: () => follow("Start the timers"),
    setSecret: (key: string, input: string) => sh(`${cronrig} secret set ${key}`, { input }),
    /** Does now what the timer would do within five minutes. */
    sweep: () => sh(`systemctl --user start ${unit("sweep")}.service`),
    async commit(files: Files) {
      await vps.write(folder, files);
      await sh(`${cronrig} render; git add --all; git commit --message Change`);
    },
  };
}

export type DeployedRig = ReturnType<typeof rigOn>;

/** A job that asks each question in turn, and appends the last answer to notes.md. */
export function askingJob(settings: object, questions = ["hello"], model = "default") {
  const asks = questions.map((text, index) => ({
    id: `answer${index}`,
    ask: { text, model, schema: SAYING },
  }));
  const append = { path: "notes.md", text: `{{answer${asks.length - 1}.text}}\n` };
  return { ...settings, files: { write: ["notes.md"] }, steps: [...asks, { append }] };
}

/** A daily schedule, in UTC, whose slot is that many minutes from this one. */
export function dailyAt(minutesFromNow: number) {
  const slot = new Date(Date.now() + minutesFromNow * 60_000);
  return `${slot.getUTCMinutes()} ${slot.getUTCHours()} * * *`;
}

export const NEVER = new Promise<never>(() => {});
