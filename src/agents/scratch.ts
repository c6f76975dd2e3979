// Each task has a folder in scratch/ for as long as anything of it may exist. The folder's name
// says whose it is, so whoever finds it after a kill knows what to end.
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf, Fault, unlessAbsent } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";
import type { Sandbox } from "../core/sandbox.ts";
import type { SandboxType } from "../rig/sandbox.ts";
import type { Folder } from "../store/folder.ts";

export function makeScratch(root: Folder, type: SandboxType): { name: string; dir: string } {
  const name = ["cronrig", type, process.pid, startOf(process.pid), randomHex(8)].join("-");
  const dir = root.path(`scratch/${name}`);
  for (const folder of ["work", "io", "tmp"]) mkdirSync(join(dir, folder), { recursive: true });
  return { name, dir };
}

export function removeScratch(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    if (codeOf(error) !== "EACCES" && codeOf(error) !== "ENOTEMPTY") throw error;
    unlock(dir);
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Ends and removes the tasks of runners that have died, and counts them. */
export async function clearLeftovers(
  root: Folder,
  open: (type: SandboxType) => Promise<Sandbox>,
): Promise<number> {
  let cleared = 0;
  for (const name of root.names("scratch")) {
    const [, type, pid, start] = /^cronrig-([a-z]+)-(\d+)-(\d+)-/.exec(name) ?? [];
    if (type === undefined || startOf(Number(pid)) === start) continue;
    try {
      await (await open(type as SandboxType)).clear(name);
    } catch (error) {
      // While its back end is down, the folder stays as the reminder.
      if (error instanceof Fault) continue;
      throw error;
    }
    removeScratch(root.path(`scratch/${name}`));
    cleared += 1;
  }
  return cleared;
}

/** A process id can come round again, but not with the same start time. */
function startOf(pid: number): string | undefined {
  const stat = unlessAbsent(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? undefined : fields?.[19];
}

/** Some tools, Go's among them, leave folders that even their owner cannot write to. */
function unlock(dir: string): void {
  if (!lstatSync(dir).isDirectory()) return;
  chmodSync(dir, 0o700);
  for (const name of readdirSync(dir)) unlock(join(dir, name));
}
