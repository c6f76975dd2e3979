import { writeReport } from "../../report/report.ts";
import { type Result, wholeNumber } from "../command.ts";
import type { Session } from "../session.ts";
import { gatherStatus } from "./status.ts";

export default function (session: Session, input: { days?: string }): Result {
  const days = input.days === undefined ? undefined : wholeNumber("--days", input.days, 3660);
  const { problems: attention } = gatherStatus(session);
  const { rig, root, jobs } = session;
  const path = writeReport({ rig, root: root.claim(), jobs: jobs.list(), attention, days });
  return { json: { path }, text: path };
}
