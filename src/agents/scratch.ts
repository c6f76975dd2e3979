// Each task has a folder in scratch/ for as long as anything of it may exist. The folder's name
// says whose it is, so whoever finds it after a kill knows what to end.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";
import type { Sandbox } from "../core/sandbox.ts";
import type { SandboxType } from "../rig/sandbox.ts";
import type { Folder } from "../store/folder.ts";

export interface Scratch {
  name: string;
  dir: string;
}

const REMOVAL_MS = 120_000;

export function makeScratch(root: Folder, type: SandboxType): Scratch {
  const name = ["cronrig", type, process.pid, startOf(process.pid), randomHex(8)].join("-");
  const dir = root.path(`scratch/${name}`);
  for (const folder of ["work", "io", "tmp"]) mkdirSync(join(dir, folder), { recursive: true });
  return { name, dir };
}

/** Ends a task and removes its folder. While its back end is down, the folder stays as a reminder. */
export async function dismantle({ name, dir }: Scratch, sandbox: Sandbox): Promise<void> {
  try {
    await sandbox.clear(name);
  } catch (error) {
    if (error instanceof Fault) return;
    throw error;
  }
  removeTree(dir);
}

/** Ends and removes the tasks of runners that have died. */
export async function clearLeftovers(
  root: Folder,
  open: (type: SandboxType) => Promise<Sandbox>,
): Promise<void> {
  for (const name of root.names("scratch")) {
    const [, type, pid, start] = /^cronrig-([a-z]+)-(\d+)-(\d+)-/.exec(name) ?? [];
    if (type === undefined || startOf(Number(pid)) === start) continue;
    try {
      await dismantle({ name, dir: root.path(`scratch/${name}`) }, await open(type as SandboxType));
    } catch (error) {
      // A back end that the rig no longer has must not keep every job from starting.
      if (!(error instanceof Fault)) throw error;
    }
  }
}

/** A process id can come round again, but not with the same start time. */
function startOf(pid: number): string | undefined {
  const stat = unlessAbsent(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? undefined : fields?.[19];
}

function removeTree(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true });
  } catch {
    // Node gives up on a read-only folder, as Go leaves, and on a tree deeper than a path can be.
    // Neither of these follows a link, and what they cannot remove is tried again by the sweep.
    const options = {
      stdio: "ignore",
      timeout: REMOVAL_MS,
      env: { PATH: "/usr/bin:/bin" },
    } as const;
    spawnSync("chmod", ["-R", "u+rwx", "--", dir], options);
    spawnSync("rm", ["-rf", "--", dir], options);
  }
}
