import type { FromSchema } from "json-schema-to-ts";
import { DURATION, SECRET_NAME, TEXTS, WEB_ADDRESS } from "./format.ts";
import { REPO } from "./repos.ts";
import { SANDBOX } from "./sandbox.ts";

export const TIMEZONE = {
  type: "string",
  description: "An IANA time zone, such as Europe/Berlin or UTC.",
} as const;

const AMOUNT = { type: "number", minimum: 0 } as const;

const MODEL = {
  type: "object",
  additionalProperties: false,
  required: ["api"],
  properties: {
    api: {
      enum: ["openai", "anthropic", "offline"],
      description: "`openai` (any compatible server), `anthropic` or `offline`.",
    },
    url: { ...WEB_ADDRESS, description: "The API's base address. Default: the vendor's own." },
    model: { type: "string", minLength: 1, description: "The server's name for the model." },
    key: { ...SECRET_NAME, description: "A secret's name. Leave out if the server needs no key." },
    json: {
      enum: ["schema", "object", "prompt"],
      default: "schema",
      description: "How JSON is asked for.",
    },
    max_tokens_field: {
      enum: ["max_tokens", "max_completion_tokens"],
      description: "The request field that caps the answer, where the default is wrong.",
    },
    extra: { type: "object", description: "Further request fields, such as `temperature`." },
    price: {
      type: "object",
      description: "Per million tokens, in any one currency.",
      additionalProperties: false,
      required: ["input", "output"],
      properties: { input: AMOUNT, output: AMOUNT },
    },
  },
} as const;

const SECRET = {
  type: "object",
  additionalProperties: false,
  required: ["secret"],
  properties: { secret: SECRET_NAME },
} as const;

const ADDRESS_OR_SECRET = {
  ...SECRET,
  type: ["string", "object"],
  pattern: WEB_ADDRESS.pattern,
  patternErrorMessage: `${WEB_ADDRESS.patternErrorMessage}, or { secret: NAME }`,
} as const;

export const CHANNEL = {
  type: "object",
  additionalProperties: false,
  required: ["type", "url"],
  properties: {
    type: { enum: ["webhook", "slack", "discord", "ntfy", "nats"], description: "The service." },
    url: {
      ...ADDRESS_OR_SECRET,
      pattern: "^(https?|nats|tls)://[^\\s@/]+(/\\S*)?$",
      patternErrorMessage:
        "an https://, http://, nats:// or tls:// address with no password in it, or { secret: NAME }",
      description: "The webhook, topic or server. Usually `{secret: NAME}`.",
    },
    subject: {
      type: "string",
      pattern: "^[\\w-]+(\\.[\\w-]+)*$",
      patternErrorMessage: "words joined by dots, with no wildcard",
      description: "For NATS: what each subject starts with. Default: `cronrig.<rig>`.",
    },
    outcomes: {
      type: "boolean",
      description: "Also send each run's outcome. Default: only for NATS.",
    },
    token: { ...SECRET, description: "`{secret: NAME}`, sent as a bearer token." },
    expires: { ...DURATION, default: "1d", description: "How long a message is worth sending." },
  },
} as const;

const COUNT = { type: "integer", minimum: 0 } as const;

const BACKUP = {
  type: "object",
  description: "Encrypted backups of the root, with restic.",
  additionalProperties: false,
  required: ["repository", "password"],
  properties: {
    repository: {
      type: "string",
      minLength: 1,
      description: "An absolute path, or any restic address.",
    },
    password: { ...SECRET_NAME, description: "The name of the secret that encrypts it." },
    secrets: {
      type: "array",
      items: SECRET_NAME,
      description: "Further secrets for restic's environment, such as `AWS_SECRET_ACCESS_KEY`.",
    },
    schedule: { type: "string", default: "0 4 * * *", description: "Cron, in the rig's zone." },
    keep: {
      type: "object",
      description: "How many snapshots to keep, one for each such period.",
      additionalProperties: false,
      properties: {
        daily: { ...COUNT, default: 14 },
        weekly: { ...COUNT, default: 8 },
        monthly: { ...COUNT, default: 24 },
        yearly: { ...COUNT, default: 10 },
      },
    },
  },
} as const;

export const RIG_FORMAT = {
  title: "rig.yaml",
  type: "object",
  additionalProperties: false,
  required: ["name", "timezone", "models"],
  properties: {
    name: {
      type: "string",
      pattern: "^[a-z0-9][a-z0-9_-]{0,39}$",
      patternErrorMessage: "up to 40 small letters, digits, - or _",
      description: "Names the rig's root, units and containers.",
    },
    timezone: TIMEZONE,
    runtime: {
      enum: ["docker", "host"],
      default: "docker",
      description: "How timers launch the runner.",
    },
    models: {
      type: "object",
      description: "Models by name. A step that names none uses `default`.",
      minProperties: 1,
      additionalProperties: MODEL,
    },
    budget: {
      type: "object",
      description: "Limits on all jobs together, by the rig's own calendar.",
      additionalProperties: false,
      properties: {
        cost_per_day: { ...AMOUNT, description: "In the currency of the prices." },
        cost_per_month: { ...AMOUNT, description: "In the currency of the prices." },
        tokens_per_day: { ...AMOUNT, default: 2_000_000, description: "Input and output." },
      },
    },
    deny: { ...TEXTS, description: "Patterns of state files that no job may touch." },
    schemas: {
      type: "object",
      description: "Patterns of state files, each with the schema that they must always meet.",
      additionalProperties: { type: "string" },
    },
    mounts: {
      type: "object",
      description: "The host's folders that `tail` may read, by name.",
      additionalProperties: {
        type: "string",
        pattern: "^/[^\\n]+$",
        patternErrorMessage: "a folder's absolute path, such as /var/log/nginx",
      },
    },
    channels: {
      type: "object",
      description: "Where `send` and alerts go, by name.",
      additionalProperties: CHANNEL,
    },
    alerts: { type: "string", description: "The channel that hears of trouble, and of recovery." },
    heartbeat: {
      ...ADDRESS_OR_SECRET,
      description: "Fetched by every sweep, for an outside monitor.",
    },
    repos: {
      type: "object",
      description: "Repositories for `claim`, `exec` and `publish`, by name.",
      additionalProperties: REPO,
    },
    sandbox: SANDBOX,
    backup: BACKUP,
    keep: {
      type: "object",
      description: "Ages out history. Without it, nothing is ever deleted.",
      additionalProperties: false,
      properties: {
        journals: { ...DURATION, description: "How long an ended run's prompts and answers stay." },
        versions: { ...DURATION, description: "How long a replaced version of a file stays." },
      },
    },
  },
} as const;

export type RigFile = FromSchema<typeof RIG_FORMAT, { keepDefaultedPropertiesOptional: true }>;
