import type { FromSchema, JSONSchema } from "json-schema-to-ts";
import type { Json } from "../core/json.ts";
import type { Fields, Shape } from "../core/shape.ts";
import type { Access } from "../policy/files.ts";
import type { HostPolicy } from "../policy/hosts.ts";
import type { Format } from "../rig/format.ts";
import type { Place } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import type { Schema } from "../rig/schema.ts";
import type { Scope } from "../template/helpers.ts";
import type { Template } from "../template/template.ts";
import type { StepContext } from "./context.ts";

/** What may follow a step's `id` and `if`. The format's title is the kind's name. */
export interface StepKind {
  format: Format;
  /** Undefined, after a complaint, if the step makes no sense. */
  check(args: Json, checker: Checker): Action | undefined;
}

/** A checked step. */
export interface Action {
  /** What later templates may assume of its result. */
  shape: Shape;
  run(scope: Scope, context: StepContext): Json | Promise<Json>;
}

/** Checked steps, in order. They give their results by id. */
export interface Body {
  fields: Fields;
  run(scope: Scope, context: StepContext): Promise<Record<string, Json>>;
}

export type ArgsOf<Of extends JSONSchema> = FromSchema<
  Of,
  { keepDefaultedPropertiesOptional: true }
>;

/** `check` sees only arguments that have passed the format. */
export function defineKind<const Of extends JSONSchema & Format, Args = ArgsOf<Of>>(
  format: Of,
  check: (args: NoInfer<Args>, checker: Checker) => Action | undefined,
): StepKind {
  return { format, check: check as StepKind["check"] };
}

/** What a kind may ask while it checks a step. Each method complains at this checker's place. */
export interface Checker {
  readonly rig: Rig;
  readonly job: { model: string | undefined; timeoutMs: number };
  readonly place: Place;
  readonly needs: Needs;
  readonly hosts: HostPolicy;
  /** The same checker, further into the step. */
  at(...keys: (string | number)[]): Checker;
  /** The same checker, with more names in view. */
  also(fields: Fields): Checker;
  /** Nested steps, which one pass through this step may run so many times. */
  body(steps: unknown[], times: number): Body;
  text(source: string): Template;
  /** A name that may vary by variant, but not from run to run. */
  fixed(source: string): string | undefined;
  /** Templates may stand at any depth of a map or list. */
  value(source: unknown): Template<Json>;
  condition(source: string | boolean): Template<boolean>;
  /** A file in prompts/ or personas/, as a template. */
  prose(folder: "prompts" | "personas", name: string): Template;
  /** A name in schemas/, or a schema in place. */
  schema(source: unknown): Schema | undefined;
  /** What a template will give, if that depends on no step. */
  foresee<Result>(template: Template<Result>): Result | undefined;
  /** Holds a path, or a pattern to read, against the job's file policy. */
  permit(access: Access | "glob", path: string): void;
  /** Counts towards the worst-case cost. */
  plan(call: Omit<PlannedCall, "times">): void;
}

/** What a job's steps may use, known before any of them runs. */
export interface Needs {
  calls: PlannedCall[];
  secrets: Set<string>;
  /** The host's folders. */
  mounts: Set<string>;
  /** It runs agents, so its runner needs the host's sandbox and cannot be in a container. */
  sandbox: boolean;
  /** False for a module, whose needs are only a generous guess. */
  foreseen: boolean;
}

export function noNeeds(): Needs {
  return { calls: [], secrets: new Set(), mounts: new Set(), sandbox: false, foreseen: true };
}

export interface PlannedCall {
  model: string;
  maxTokens: number;
  repairs: number;
  /** How often one attempt can reach the step. */
  times: number;
}

/** The one of these keys that a step has, or undefined after a complaint. */
export function oneOf<Key extends string>(
  args: Partial<Record<Key, unknown>>,
  keys: [Key, Key],
  place: Place,
): Key | undefined {
  const given = keys.filter((key) => args[key] !== undefined);
  if (given.length === 1) return given[0];
  const [a, b] = keys;
  const subject = place.path.at(-1) ?? "the job";
  return place.complain(
    given.length === 0
      ? `${subject} needs "${a}" or "${b}". Add one`
      : `${subject} has both "${a}" and "${b}". Keep one`,
  );
}
