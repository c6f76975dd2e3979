import { Fault } from "../../core/errors.ts";
import type { Result } from "../command.ts";
import { runResult } from "../run-text.ts";
import type { Session } from "../session.ts";
import { approveRun, findWaiting } from "./ruling.ts";

export default async function (
  session: Session,
  input: { run: string; digest?: string },
): Promise<Result> {
  const found = findWaiting(session, input.run);
  if (!("digest" in found)) return runResult(found);
  if (input.digest !== undefined && input.digest !== found.digest) {
    throw new Fault(
      `${found.id} now proposes another change. See it with: cronrig show ${found.id}`,
    );
  }
  return approveRun(session, found);
}
