import { reset } from "../../backup/reset.ts";
import { nameOf } from "../../backup/restic.ts";
import { checkConfirmation } from "../../backup/swap.ts";
import { DAY_MS } from "../../core/duration.ts";
import { UsageError } from "../../core/errors.ts";
import { writeReport } from "../../report/report.ts";
import { listSeeds } from "../../rig/seeds.ts";
import { readRecord } from "../../store/ledger.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";
import { resticOf } from "./backup.ts";
import { asideText, jobNames } from "./restore.ts";

export default async function (
  session: Session,
  input: { confirm?: string; backup?: string },
): Promise<Result> {
  checkConfirmation(session.root, input.confirm, "A reset ends this round, and empties the state.");
  if (input.backup === undefined) {
    throw new UsageError(
      "a reset needs --backup ID, of the present state. Make one with: cronrig backup",
    );
  }
  const restic = resticOf(session);
  const root = session.root.claim();
  session.output.live(() => "checking the snapshot");
  const { snapshot, report, previous } = await reset({
    root,
    restic,
    snapshot: await restic.find(input.backup),
    jobs: jobNames(session),
    seeds: listSeeds(session.deployed.rigDir),
    closingReport: () => closingReport(session.deployed),
  });
  return {
    json: { root: root.dir, backup: snapshot.id, report, previous },
    text: lines([
      `A new round has begun. The last one is kept for good as ${nameOf(snapshot)}.`,
      `Its closing report: ${report}`,
      ...(previous ? [asideText(previous)] : []),
    ]),
  };
}

function closingReport({ rig, root, jobs, clock }: Session): string {
  const now = new Date(clock.now()).toISOString();
  const days = Math.ceil((clock.now() - Date.parse(readRecord(root, 1)?.at ?? now)) / DAY_MS) + 1;
  const name = `round-${now.slice(0, 19).replaceAll(":", "")}`;
  const title = `Closing report of ${rig.name}`;
  return writeReport({
    rig,
    root,
    jobs: jobs.list(),
    attention: [],
    days: Math.max(days, 1),
    title,
    name,
  });
}
