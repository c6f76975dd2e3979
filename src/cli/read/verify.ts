import { describeProblem } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { audit } from "../../history/verify.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { lines, styled } from "../text.ts";

export default function ({ root }: Session): Result {
  const { records, problems, edits, pending } = audit(root.existing());
  const ok = problems.length === 0;
  const verdict = ok ? "No damage" : plural(problems.length, "problem");
  return {
    json: { ok, problems, edits, commits: records },
    text: lines([
      ...problems.map((problem) => styled("red", describeProblem(problem))),
      ...edits.map(({ file, edit }) => `${file} was ${edit} by hand`),
      ...(pending === undefined
        ? []
        : [styled("yellow", `commit ${pending} is not yet in place, so its files were left out`)]),
      `${verdict} in ${plural(records, "commit")} at ${root.dir}.`,
    ]),
    exit: ok ? EXIT.ok : EXIT.failed,
  };
}
