import { type Fields, shapeOfValue, TEXT } from "../core/shape.ts";
import type { Slot } from "../schedule/slot.ts";
import type { Scope } from "../template/helpers.ts";
import type { JobSettings } from "./job.ts";

/** What every template of a run sees, before any step. */
export function runScope(job: JobSettings, run: string, slot: Slot): Scope {
  const { name, variant } = job;
  const vars = structuredClone(job.vars);
  return { job: name, run, date: slot.date, time: slot.time, slot: slot.iso, vars, variant };
}

export function runFields(job: JobSettings): Fields {
  const vars = shapeOfValue(job.vars);
  return { job: TEXT, run: TEXT, date: TEXT, time: TEXT, slot: TEXT, vars, variant: TEXT };
}

/** The names whose values are the same in every run of a job. */
export const FIXED_NAMES = ["job", "vars", "variant"];
