import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { exportRoot, type Filter } from "../../backup/export.ts";
import { UsageError } from "../../core/errors.ts";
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
  if (/\.(zip|7z|xz|bz2|zst)$/i.test(path)) {
    throw new UsageError(`${path} would be misnamed. End it with .tar.gz, .tgz or .tar`);
  }
  if (existsSync(path)) throw new UsageError(`${path} exists. Choose another name`);
  if (!existsSync(dirname(path))) throw new UsageError(`there is no folder ${dirname(path)}`);
  for (const date of [since, until]) {
    if (date === undefined || (date.length === 10 && parseInstant(date, "UTC") !== undefined))
      continue;
    throw new UsageError(`"${date}" is not a date. Write it like 2027-03-01`);
  }
  if (since !== undefined && until !== undefined && since > until) {
    throw new UsageError(`--since ${since} is after --until ${until}. Swap them`);
  }
  // This refuses a name that is no job's.
  if (job !== undefined) listRuns(session, job, 1);

  session.output.live(() => "exporting");
  const runs = await exportRoot(root.existing().claim(), path, { job, since, until });
  return { json: { path, runs }, text: `Wrote the state and ${plural(runs, "run")} to ${path}.` };
}
