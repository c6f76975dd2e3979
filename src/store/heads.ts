import { prettyJson } from "../core/json.ts";
import type { RunRecord } from "../core/run.ts";
import type { Folder } from "./folder.ts";
import type { Change } from "./stage.ts";

/** All that `fire` and `status` need of a job's past, so that neither reads its history. */
export interface JobHead {
  /** Every slot of this schedule before `fromMs` has a record, or came before it was first used. */
  slots?: { schedule: string; fromMs: number };
  /** The outcome that was recorded last. */
  last?: RunRecord;
  /** The newest slot's outcome, while `last` is a failure by hand or of an older slot. */
  displaced?: RunRecord;
  /** How many slots it has ever missed. */
  missed?: number;
  /** The last run by hand that committed. */
  byHand?: Pick<RunRecord, "id" | "slot">;
}

export function readHead(root: Folder, job: string): JobHead {
  return root.readJson<JobHead>(`jobs/${job}.json`) ?? {};
}

export function headChange(job: string, head: JobHead): Change {
  return { kind: "write", path: `jobs/${job}.json`, content: prettyJson(head) };
}
