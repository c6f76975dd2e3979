import type { FromSchema } from "json-schema-to-ts";
import { DURATION } from "./format.ts";
import type { Place } from "./problems.ts";

const SLURM_NAME = {
  type: "string",
  pattern: "^\\w[\\w.,-]*$",
  patternErrorMessage: "a name that Slurm knows",
} as const;

export const SANDBOX = {
  type: "object",
  description: "Where `exec` steps run.",
  additionalProperties: false,
  properties: {
    type: {
      enum: ["docker", "bubblewrap", "slurm"],
      description: "Default: `docker`, or `bubblewrap` under `runtime: host`.",
    },
    image: {
      type: "string",
      description: "For steps that name none. Default: the runner's base image.",
    },
    lend: {
      type: "array",
      description: "Further folders of the host that every agent may read, such as a toolchain.",
      items: { type: "string", pattern: "^/.", patternErrorMessage: "a folder's absolute path" },
    },
    partition: { ...SLURM_NAME, description: "For Slurm. Default: the cluster's own." },
    account: { ...SLURM_NAME, description: "For Slurm: whom the tasks are charged to." },
    cpus: { type: "integer", minimum: 1, description: "For Slurm: of each task." },
    memory: {
      type: "string",
      pattern: "^[1-9][0-9]*[MGT]$",
      patternErrorMessage: "a size such as 512M or 4G",
      description: "For Slurm: of each task, as in `4G`.",
    },
    time: { ...DURATION, description: "For Slurm: each task's limit, rounded up to minutes." },
  },
} as const;

type Written = FromSchema<typeof SANDBOX>;

export type SandboxType = NonNullable<Written["type"]>;
export type SandboxSettings = Written & { type: SandboxType; lend: string[] };

export function sandboxSettings(
  written: Written | undefined,
  runtime?: string,
  place?: Place,
): SandboxSettings {
  for (const key of ["partition", "account", "cpus", "memory", "time"] as const) {
    if (written?.[key] === undefined || written.type === "slurm") continue;
    place?.at(key).complain(`only Slurm heeds "${key}". Set type: slurm, or drop it`);
  }
  return { type: runtime === "host" ? "bubblewrap" : "docker", lend: [], ...written };
}

/** As opposed to the name of an image, in which capitals cannot stand. */
export function isDockerfile(image: string): boolean {
  return /Dockerfile[^/:]*$/.test(image);
}
