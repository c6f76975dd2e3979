import { fire, scheduleOf } from "../../engine/fire.ts";
import { clearUp } from "../agents.ts";
import type { Result } from "../command.ts";
import { realParts } from "../parts.ts";
import { runResult } from "../run-text.ts";
import type { Session } from "../session.ts";

export default async function (session: Session, input: { job: string }): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    return throughRelease(session, session.installed, ["fire", input.job], input.job);
  }
  const job = session.jobs.job(input.job);
  // Refused before a root is made for it.
  scheduleOf(job);
  await clearUp(session, job);
  return runResult(await fire(realParts(session), job));
}
