import { fire, scheduleOf } from "../../engine/fire.ts";
import type { Result } from "../command.ts";
import { realParts } from "../parts.ts";
import { runResult } from "../run-text.ts";
import type { Session } from "../session.ts";

export default async function (session: Session, input: { job: string }): Promise<Result> {
  const job = session.jobs.job(input.job);
  // Refused before a root is made for it.
  scheduleOf(job);
  return runResult(await fire(realParts(session), job));
}
