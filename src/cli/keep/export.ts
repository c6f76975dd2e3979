import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { exportRoot, type Filter } from "../../backup/export.ts";
import { Fault, UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { parseInstant } from "../../schedule/slot.ts";
import type { Result } from "../command.ts";
import { listRuns } from "../read/runs.ts";
import type { Session } from "../session.ts";

export default async function (
  session: Session,
  input: Filter & { file: string },
): Promise<Result> {
  const { root } = session;
  const { job, since, until } = input;
  const path = resolve(input.file);
  if (existsSync(path)) throw new UsageError(`${path} exists. Choose another name`);
  if (!existsSync(dirname(path))) throw new UsageError(`there is no folder ${dirname(path)}`);
  for (const date of [since, until]) {
    if (date === undefined || (date.length === 10 && parseInstant(date, "UTC") !== undefined))
      continue;
    throw new UsageError(`"${date}" is not a date. Write it like 2027-03-01`);
  }
  // This refuses a name that is no job's.
  if (job !== undefined) listRuns(session, job, 1);
  if (!root.has("root.json")) throw new Fault(`there is nothing in ${root.dir} to export yet`);

  session.output.live(() => "exporting");
  const runs = await exportRoot(root.claim(), path, { job, since, until });
  return { json: { path, runs }, text: `Wrote the state and ${plural(runs, "run")} to ${path}.` };
}
