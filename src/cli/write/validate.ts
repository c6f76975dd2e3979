import { describeProblem } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { inspectRig } from "../../units/inspect.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { lines, styled } from "../text.ts";

export default function (session: Session): Result {
  const {
    rig,
    jobs,
    problems: found,
  } = inspectRig(session.rigDir, session.profile, session.clock.now());
  const problems = found.list();
  const ok = problems.length === 0;
  const verdict = ok
    ? styled("green", `${rig.name} is valid: ${plural(jobs.length, "job")}`)
    : styled("red", plural(problems.length, "problem"));
  return {
    json: { ok, problems },
    text: lines([...problems.map(describeProblem), verdict]),
    exit: ok ? EXIT.ok : EXIT.usage,
  };
}
