import type { FromSchema } from "json-schema-to-ts";

export const SANDBOX = {
  type: "object",
  description: "Where `exec` steps run.",
  additionalProperties: false,
  properties: {
    type: {
      enum: ["docker", "bubblewrap"],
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
  },
} as const;

type Written = FromSchema<typeof SANDBOX>;

export type SandboxType = NonNullable<Written["type"]>;
export type SandboxSettings = Written & { type: SandboxType; lend: string[] };

export function sandboxSettings(written: Written | undefined, runtime?: string): SandboxSettings {
  return { type: runtime === "host" ? "bubblewrap" : "docker", lend: [], ...written };
}

/** As opposed to the name of an image, in which capitals cannot stand. */
export function isDockerfile(image: string): boolean {
  return /Dockerfile[^/:]*$/.test(image);
}
