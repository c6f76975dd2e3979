import { Fault } from "../../core/errors.ts";
import type { Result } from "../command.ts";
import { runResult } from "../run-text.ts";
import type { Session } from "../session.ts";
import { denyRun, findWaiting } from "./ruling.ts";

export default function (session: Session, input: { run: string }): Result {
  const found = findWaiting(session, input.run);
  if ("digest" in found) return denyRun(session, found);
  if (found.outcome !== "committed") return runResult(found);
  throw new Fault(`${found.id} has already committed. To undo a file, use: cronrig revert PATH`);
}
