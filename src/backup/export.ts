import { renameSync, rmSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { familyOf } from "../check/catalogue.ts";
import { Fault } from "../core/errors.ts";
import { randomHex } from "../core/hash.ts";
import { oneLine } from "../core/text.ts";
import type { Folder } from "../store/folder.ts";
import type { Root } from "../store/root.ts";
import { recordedJobs, runDates, runsOn } from "../store/runs.ts";
import { withCopy } from "./copy.ts";

/** Which runs to take. Dates are the slots' own, and both ends count. */
export interface Filter {
  job?: string;
  since?: string;
  until?: string;
}

const FOLDERS = ["state", "runs", "reports"];

/** One archive of the state, the runs and the reports, with runs.jsonl as an index. Counts runs. */
export function exportRoot(root: Root, file: string, filter: Filter): Promise<number> {
  const wanted = (path: string): boolean => isWanted(path, filter);
  return withCopy(root, { purpose: "export", wanted }, async (copy) => {
    let runs = 0;
    function* index(): Generator<string, void> {
      for (const day of days(copy)) {
        runs += day.length;
        yield day.join("");
      }
    }
    copy.create("runs.jsonl", index());
    await pack(copy, file);
    return runs;
  });
}

async function pack(folder: Folder, file: string): Promise<void> {
  const draft = `${file}.${randomHex(8)}`;
  const packing = file.endsWith(".tar") ? [] : ["--gzip"];
  const words = ["--create", "--hard-dereference", ...packing, `--file=${draft}`];
  // It holds every prompt and answer, so it is as private as the root.
  writeFileSync(draft, "", { flag: "wx", mode: 0o600 });
  try {
    const { exitCode, stderr, shortMessage } = await execa("tar", [...words, ...folder.names("")], {
      cwd: folder.dir,
      reject: false,
    });
    // 1 only says that a running job added to its journal meanwhile.
    if (exitCode !== 0 && exitCode !== 1) {
      throw new Fault(`${file} could not be written: ${oneLine(stderr || (shortMessage ?? ""))}`);
    }
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

function isWanted(path: string, { job, since = "", until = "9" }: Filter): boolean {
  const [folder = "", owner, date] = path.split("/");
  if (folder !== "runs" || owner === undefined) return FOLDERS.includes(folder);
  const ofJob = job === undefined || job === owner || job === familyOf(owner);
  return ofJob && (date === undefined || (date >= since && date <= until));
}

function* days(copy: Folder): Generator<string[], void> {
  for (const job of recordedJobs(copy)) {
    for (const date of runDates(copy, job)) {
      yield runsOn(copy, job, date).map((run) => `${JSON.stringify(run)}\n`);
    }
  }
}
