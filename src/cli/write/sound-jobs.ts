import type { JobSettings } from "../../check/job.ts";
import { describeProblem } from "../../core/errors.ts";
import type { Session } from "../session.ts";
import { styled } from "../text.ts";

/** The jobs whose settings can be trusted. The others are left out, with a warning. */
export function soundJobs({ jobs, output }: Session): JobSettings[] {
  for (const problem of jobs.unsettled()) {
    output.log(styled("yellow", `left out: ${describeProblem(problem)}`));
  }
  return jobs.list().filter(({ name }) => jobs.settings(name));
}
