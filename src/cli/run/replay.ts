import { UsageError } from "../../core/errors.ts";
import { summarise } from "../../core/run.ts";
import { plural } from "../../core/text.ts";
import { replay } from "../../engine/trial.ts";
import { differences } from "../../report/replay.ts";
import { readJournal } from "../../store/journal.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { trialParts } from "../parts.ts";
import { findRun } from "../read/show.ts";
import type { Session } from "../session.ts";
import { diffText, lines, styled } from "../text.ts";

export default async function (
  session: Session,
  input: { run: string; live?: boolean },
): Promise<Result> {
  const { root, jobs } = session;
  const past = findRun(session, input.run);
  if (!past) throw new UsageError(`there is no run "${input.run}". List them with: cronrig runs`);
  if (readJournal(root, past.id).files === 0) {
    throw new UsageError(
      `${past.id} has no journal: it never started, or "keep" has aged that out`,
    );
  }
  const sealed = input.live
    ? undefined
    : "The step failed in the run, or has changed since. To ask afresh, add --live";
  const trial = await replay({ ...trialParts(session), sealed }, jobs.job(past.job), past);
  const found = differences(root, past, trial);
  const same = found.length === 0;
  const verdict = same
    ? styled("green", `Today's job does just what ${past.id} did.`)
    : styled(
        "yellow",
        `${plural(found.length, "difference")} from ${past.id}. Nothing was committed.`,
      );
  return {
    json: { id: past.id, same, differences: found, run: summarise(trial.run) },
    text: lines([...found.map(({ diff }) => diffText(diff)), verdict]),
    exit: same ? EXIT.ok : EXIT.failed,
  };
}
