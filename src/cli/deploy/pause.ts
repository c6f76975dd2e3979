import { UsageError } from "../../core/errors.ts";
import { pause } from "../../store/pauses.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";

export interface Choice {
  job?: string;
  all?: boolean;
}

export default function (session: Session, choice: Choice): Result {
  const jobs = chosenJobs(session, choice);
  pause(session.root.claim(), jobs, "the job is paused");
  return {
    json: { paused: jobs },
    text: `Paused ${jobs.join(", ")}. A run under way will finish.`,
  };
}

export function chosenJobs(session: Session, { job, all }: Choice): string[] {
  if ((job === undefined) === (all === undefined))
    throw new UsageError("name a job, or pass --all");
  const { jobs } = session.deployed;
  return (all ? jobs.list() : jobs.select(job)).map(({ name }) => name);
}
