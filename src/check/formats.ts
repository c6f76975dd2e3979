import { mapValues } from "../core/shape.ts";
import type { Format } from "../rig/format.ts";
import { JOB_FORMAT } from "../rig/job-format.ts";
import { RIG_FORMAT } from "../rig/rig-format.ts";
import { KINDS } from "../steps/kinds.ts";
import { STEP_FORMAT } from "./step-format.ts";

/** Every format that `conform` is given. The build compiles them ahead of time. */
export const FORMATS: Format[] = [
  RIG_FORMAT,
  JOB_FORMAT,
  STEP_FORMAT,
  ...Object.values(KINDS).map(({ format }) => format),
];

const $schema = "http://json-schema.org/draft-07/schema#";

/** The same formats joined up, for editors. */
export const PUBLISHED_SCHEMAS: Record<string, object> = {
  "rig.json": { $schema, ...RIG_FORMAT, title: "A cronrig rig" },
  "job.json": {
    $schema,
    ...withSteps(JOB_FORMAT),
    title: "A cronrig job",
    definitions: {
      step: {
        ...STEP_FORMAT,
        properties: {
          ...STEP_FORMAT.properties,
          ...mapValues(KINDS, ({ format }) => withSteps(format)),
        },
      },
    },
  },
};

function withSteps(format: Format): object {
  const { properties } = format as { properties?: { steps?: object } };
  if (!properties?.steps) return format;
  const steps = { ...properties.steps, items: { $ref: "#/definitions/step" } };
  return { ...format, properties: { ...properties, steps } };
}
