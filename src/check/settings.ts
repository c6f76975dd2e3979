import { parseDuration } from "../core/duration.ts";
import type { JsonObject } from "../core/json.ts";
import { readDocument } from "../rig/document.ts";
import { conform, without } from "../rig/format.ts";
import { JOB_FORMAT, type JobFile, NAME } from "../rig/job-format.ts";
import { checkNamed } from "../rig/named.ts";
import { Place, type Problems } from "../rig/problems.ts";
import { checkZone, type Rig } from "../rig/rig.ts";
import { parseCron } from "../schedule/cron.ts";
import { Schedule } from "../schedule/schedule.ts";
import type { JobSettings } from "./job.ts";

/** A job whose steps have not been checked yet. */
export interface JobSource extends JobSettings {
  file: Partial<JobFile>;
  /** The top-level keys that were too wrong to use. */
  unusable: Set<string>;
}

/** The rig's own timers have these names. */
const RESERVED = ["sweep", "backup"];

const DEFAULTS = JOB_FORMAT.properties;

/** The jobs of one file: itself, or its variants. None if it cannot be read. */
export function readFamily(rig: Rig, family: string, problems: Problems): JobSource[] {
  const named = Place.inText(problems, rig.library.find("jobs", family) ?? "jobs");
  const path = rig.library.resolve("jobs", family, named);
  if (!new RegExp(NAME.pattern).test(family)) {
    named.complain(`a job's file needs ${NAME.patternErrorMessage}. Rename it`);
  } else if (RESERVED.includes(family)) {
    named.complain(`cronrig's own ${family} timer has this name. Rename the file`);
  }
  const document = path === undefined ? undefined : readDocument(rig.dir, path, problems);
  if (!document) return [];

  const { value, place } = document;
  const unusable = conform(JOB_FORMAT, value, place);
  const file = without<JobFile>(value, unusable);
  const common = { family, file, unusable, place, ...timing(rig, file, place) };
  const variants = file.variants ? Object.entries(file.variants) : [[null, null] as const];
  return variants.map(([variant, own]) => ({
    ...common,
    name: variant === null ? family : `${family}.${variant}`,
    variant,
    description: file.description,
    vars: { ...file.vars, ...own?.vars } as JsonObject,
    model:
      checkModel(rig, own?.model, place.at("variants", variant ?? "", "model")) ??
      checkModel(rig, file.model, place.at("model")),
  }));
}

type Timing = Pick<
  JobSettings,
  "zone" | "schedule" | "enabled" | "windowMs" | "timeoutMs" | "retry" | "after"
>;

function timing(rig: Rig, file: Partial<JobFile>, place: Place): Timing {
  const { schedule: line, timezone, retry } = file;
  const zone = timezone === undefined ? rig.timezone : checkZone(timezone, place.at("timezone"));
  const positive = (key: "window" | "timeout"): number => {
    const ms = parseDuration(file[key] ?? DEFAULTS[key].default);
    if (ms === 0) place.at(key).complain(`a ${key} of nothing lets no run happen. Lengthen it`);
    return ms;
  };
  const windowMs = positive("window");
  const cron = line === undefined ? undefined : place.at("schedule").attempt(() => parseCron(line));
  return {
    zone,
    schedule: cron && new Schedule(cron, zone, windowMs),
    enabled: file.enabled ?? DEFAULTS.enabled.default,
    windowMs,
    timeoutMs: positive("timeout"),
    retry: {
      attempts: retry?.attempts ?? DEFAULTS.retry.properties.attempts.default,
      backoffMs: parseDuration(retry?.backoff ?? DEFAULTS.retry.properties.backoff.default),
    },
    after: (file.after ?? []).map((entry, index) => ({
      job: typeof entry === "string" ? entry : entry.job,
      sameDate: typeof entry !== "string" && entry.same_date === true,
      place: place.at("after", index),
    })),
  };
}

function checkModel(rig: Rig, name: string | undefined, place: Place): string | undefined {
  return name === undefined || checkNamed("model", rig.models, name, place) ? name : undefined;
}
