import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Json } from "../core/json.ts";
import type { Attempt } from "./attempt.ts";

/** The one rule behind crashes, retries and approvals, for steps that are not model calls. */
export async function once<Result extends Json>(
  attempt: Attempt,
  { place, inputs, paid }: { place: string; inputs: unknown; paid?: boolean },
  work: () => Promise<Result>,
): Promise<Result> {
  const { memory } = attempt;
  const key = sha256(JSON.stringify(inputs));
  const known = memory.resultFor(place, key);
  if (known) return structuredClone(known.value) as Result;
  checkUnsealed(attempt, "result for these inputs");
  const value = await work();
  memory.write({ type: "result", place, key, value, paid });
  attempt.paid ||= paid === true;
  // A module may change what it is given, and the next attempt must get the same again.
  return structuredClone(value);
}

export function checkUnsealed({ parts }: Attempt, lacking: string): void {
  if (parts.sealed === undefined) return;
  throw new Fault(`the journal has no ${lacking}. ${parts.sealed}`, { general: true });
}
