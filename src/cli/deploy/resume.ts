import { resume } from "../../store/pauses.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { type Choice, chosenJobs } from "./pause.ts";

export default function (session: Session, choice: Choice): Result {
  const { root } = session;
  const jobs = [
    ...new Set([...chosenJobs(session, choice), ...(choice.all ? root.names("paused") : [])]),
  ];
  resume(root.claim(), jobs);
  return { json: { resumed: jobs }, text: `Resumed ${jobs.join(", ")}.` };
}
