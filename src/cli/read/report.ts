import { writeReport } from "../../report/report.ts";
import { type Result, wholeNumber } from "../command.ts";
import type { Session } from "../session.ts";
import { gatherStatus } from "./status.ts";

export default async function (session: Session, input: { days?: string }): Promise<Result> {
  const days = input.days === undefined ? undefined : wholeNumber("--days", input.days, 3660);
  const { problems: attention } = await gatherStatus(session);
  const { rig, root, jobs } = session.deployed;
  const path = writeReport({ rig, root: root.claim(), jobs: jobs.list(), attention, days });
  return { json: { path }, text: path };
}
