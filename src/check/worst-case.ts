import { DAY_MS } from "../core/duration.ts";
import { own } from "../core/json.ts";
import { addUsage, NO_USAGE, priced, type Usage } from "../core/run.ts";
import type { Rig } from "../rig/rig.ts";
import { activeSchedule, type Job } from "./job.ts";

const MONTH_MS = 31 * DAY_MS;

/**
 * The most that a job can use in the next 31 days: every step is reached, every answer runs to its
 * cap, and every repair is needed. Only a run can tell how long a prompt is, so that is passed in.
 */
export function worstMonth(rig: Rig, job: Job, fromMs: number, promptTokens: number): Usage {
  const slots = activeSchedule(job)?.between(fromMs, fromMs + MONTH_MS) ?? [];
  const runs = Array.from(slots).length;
  return job.needs.calls.reduce((sum, { model, maxTokens, repairs, times }) => {
    const rounds = repairs + 1;
    // Each repair sends back all the answers before it.
    const input = rounds * promptTokens + (maxTokens * rounds * repairs) / 2;
    const tokens = { input: input * times * runs, output: rounds * maxTokens * times * runs };
    return addUsage(sum, priced(tokens, own(rig.models, model)?.price));
  }, NO_USAGE);
}
