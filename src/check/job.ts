import type { JsonObject } from "../core/json.ts";
import type { FilePolicy } from "../policy/files.ts";
import type { Place } from "../rig/problems.ts";
import type { Schedule } from "../schedule/schedule.ts";
import type { Body, Needs } from "../steps/kind.ts";

/** All of a job but its steps: what timers, `after` and reports need to know. */
export interface JobSettings {
  /** `reply`, or `reply.control` for a variant. */
  name: string;
  /** The name of its file, which variants share. */
  family: string;
  variant: string | null;
  description: string | undefined;
  zone: string;
  /** Undefined for a job that is run by hand. */
  schedule: Schedule | undefined;
  enabled: boolean;
  windowMs: number;
  timeoutMs: number;
  retry: { attempts: number; backoffMs: number };
  after: Dependency[];
  vars: JsonObject;
  /** For each `ask` that names none. */
  model: string | undefined;
  place: Place;
}

export interface Dependency {
  job: string;
  sameDate: boolean;
  place: Place;
}

/** A job that has passed every check, and is ready to run. */
export interface Job extends JobSettings {
  policy: FilePolicy;
  body: Body;
  needs: Needs;
}

/** The schedule that gives a job slots. A disabled job has none. */
export function activeSchedule({ enabled, schedule }: JobSettings): Schedule | undefined {
  return enabled ? schedule : undefined;
}
