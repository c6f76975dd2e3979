import { checkRig } from "../../check/validate.ts";
import { oneLine } from "../../core/text.ts";
import { type Status, statusOf } from "../../report/status.ts";
import { Problems } from "../../rig/problems.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { outcomeText, slotText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines, styled, table } from "../text.ts";

export default function (session: Session): Result {
  const status = gatherStatus(session);
  const rows = status.jobs.map(({ job, last, next }) => [
    job,
    last ? outcomeText(last.outcome) : styled("dim", "never run"),
    last ? slotText(last.slot) : "",
    next ? slotText(next) : "",
  ]);
  const problems = status.problems.map((problem) => [styled("red", "! "), oneLine(problem)]);
  return {
    json: status,
    text: lines([
      table(rows, ["JOB", "LAST", "SLOT", "NEXT"]),
      "",
      ...(status.ok ? [styled("green", "Nothing needs attention.")] : problems),
    ]),
    exit: status.ok ? EXIT.ok : EXIT.failed,
  };
}

export function gatherStatus({ root, jobs }: Session): Status {
  const invalid = new Problems();
  return statusOf(root, checkRig(jobs, invalid), invalid.list());
}
