import type { FromSchema } from "json-schema-to-ts";
import { DURATION, SECRET_NAME, TEXTS } from "./format.ts";
import { TIMEZONE } from "./rig-format.ts";

export const NAME = {
  type: "string",
  pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,47}$",
  patternErrorMessage: "a name of up to 48 letters, digits, - or _",
} as const;

/** Each step is checked against its own kind's format. */
export const STEPS = { type: "array", minItems: 1, description: "The steps, in order." } as const;

const VARS = { type: "object", description: "Values that templates see as `vars`." } as const;
const MODEL = {
  type: "string",
  description: "The model for each `ask` that names none. Judges keep their own.",
} as const;

export const JOB_FORMAT = {
  title: "the job",
  type: "object",
  additionalProperties: false,
  properties: {
    description: { type: "string", description: "One line for reports and units." },
    schedule: {
      type: "string",
      description: "Five-field cron, or `@daily` and the like. Leave out for a job run by hand.",
    },
    timezone: { ...TIMEZONE, description: "An IANA time zone. Default: the rig's." },
    window: {
      ...DURATION,
      default: "1h",
      description: "How long after its slot a run may start or retry. Never past the next slot.",
    },
    timeout: { ...DURATION, default: "10m", description: "For each attempt." },
    retry: {
      type: "object",
      description: "For passing faults, conflicts and crashes.",
      additionalProperties: false,
      properties: {
        attempts: { type: "integer", minimum: 1, default: 8, description: "The first included." },
        backoff: { ...DURATION, default: "15s", description: "The first wait. It doubles." },
      },
    },
    after: {
      type: "array",
      description: "Jobs whose latest slot must be committed: a name, or `{job, same_date: true}`.",
      items: {
        type: ["string", "object"],
        additionalProperties: false,
        required: ["job"],
        properties: { job: { type: "string" }, same_date: { type: "boolean" } },
      },
    },
    enabled: { type: "boolean", default: true, description: "A disabled job has no slots." },
    vars: VARS,
    model: MODEL,
    variants: {
      type: "object",
      description: "Makes jobs `x.a`, `x.b`… of this one file, each with its own vars and model.",
      minProperties: 1,
      propertyNames: NAME,
      additionalProperties: {
        type: ["object", "null"],
        additionalProperties: false,
        properties: { vars: VARS, model: MODEL },
      },
    },
    hosts: {
      ...TEXTS,
      description: "Names that `fetch` may reach, on any port. `*.` covers subdomains.",
    },
    files: {
      type: "object",
      description: "Patterns of state files. Deny beats allow; anything unlisted is denied.",
      additionalProperties: false,
      properties: {
        read: { ...TEXTS, description: "What `read` may see." },
        write: { ...TEXTS, description: "What `write` and `append` may change." },
        deny: { ...TEXTS, description: "Off limits, in any letter case or Unicode form." },
      },
    },
    steps: STEPS,
    process: { type: "string", description: "A JavaScript module, in place of `steps`." },
    sandbox: { type: "boolean", description: "A `process` that calls `exec` must say so." },
    secrets: {
      type: "array",
      items: SECRET_NAME,
      description: "What a `process` may use, beyond the secrets of the models and channels.",
    },
  },
} as const;

export type JobFile = FromSchema<typeof JOB_FORMAT, { keepDefaultedPropertiesOptional: true }>;
