import { isObject, type Json } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import {
  ANY,
  BOOLEAN,
  either,
  type Fields,
  listOf,
  objectOf,
  shapeOfValue,
  TEXT,
} from "../core/shape.ts";
import type { Access, FilePolicy } from "../policy/files.ts";
import type { HostPolicy } from "../policy/hosts.ts";
import { readableGlob } from "../policy/reach.ts";
import type { Place } from "../rig/problems.ts";
import type { Rig } from "../rig/rig.ts";
import { compileSchema, type Schema } from "../rig/schema.ts";
import type { Body, Checker, Needs, PlannedCall } from "../steps/kind.ts";
import { isTrue, type Scope } from "../template/helpers.ts";
import {
  constant,
  expression,
  type Template,
  textTemplate,
  valueTemplate,
} from "../template/template.ts";
import { checkBody } from "./body.ts";
import type { JobSettings } from "./job.ts";
import { FIXED_NAMES } from "./scope.ts";

/** What stays the same for all the steps of one job. */
export interface Setting {
  rig: Rig;
  job: JobSettings;
  /** Undefined if it is itself wrong, which would make each path a second complaint. */
  policy: FilePolicy | undefined;
  hosts: HostPolicy;
  needs: Needs;
  /** Of the loops around a step: how deep they go, and how often they may run it. */
  loops: { depth: number; times: number };
  /** The scope of a run that started now. */
  sample: Scope;
}

export class StepChecker implements Checker {
  readonly rig: Rig;
  readonly job: JobSettings;
  readonly needs: Needs;
  readonly hosts: HostPolicy;

  constructor(
    readonly setting: Setting,
    readonly fields: Fields,
    readonly place: Place,
  ) {
    ({ rig: this.rig, job: this.job, needs: this.needs, hosts: this.hosts } = setting);
  }

  at(...keys: (string | number)[]): StepChecker {
    return this.like(this.setting, this.fields, this.place.at(...keys));
  }

  seeing(fields: Fields): StepChecker {
    return this.like(this.setting, fields, this.place);
  }

  also(fields: Fields): StepChecker {
    return this.seeing({ ...this.fields, ...fields });
  }

  body(steps: unknown[], times: number): Body {
    const outer = this.setting.loops;
    const loops = { depth: outer.depth + 1, times: outer.times * times };
    const tooDeep = loops.depth > LIMITS.loops;
    if (tooDeep) this.place.complain(`loops go over ${LIMITS.loops} deep here. Flatten them`);
    const inner = this.like({ ...this.setting, loops }, this.fields, this.place);
    return checkBody(tooDeep ? [] : (steps as Json[]), inner);
  }

  text(source: string): Template {
    return textTemplate(source, this.fields, this.place.complain);
  }

  value(source: unknown): Template<Json> {
    if (typeof source === "string") return valueTemplate(source, this.fields, this.place.complain);
    if (Array.isArray(source)) {
      const items = source.map((item, index) => this.at(index).value(item));
      return {
        shape: listOf(either(items.map(({ shape }) => shape))),
        uses: usesOf(items),
        render: (scope) => items.map((item) => item.render(scope)),
      };
    }
    if (!isObject(source)) return constant(source as Json, shapeOfValue(source as Json));
    const fields = Object.entries(source).map(([key, field]) => ({
      key,
      name: this.at(key).text(key),
      value: this.at(key).value(field),
    }));
    const fixed = fields.filter(({ key }) => !key.includes("{{"));
    const shapes = Object.fromEntries(fixed.map(({ key, value }) => [key, value.shape]));
    return {
      shape: objectOf(shapes, fixed.length < fields.length ? ANY : undefined),
      uses: usesOf(fields.flatMap(({ name, value }) => [name, value])),
      render: (scope) =>
        Object.fromEntries(
          fields.map(({ name, value }) => [name.render(scope), value.render(scope)]),
        ),
    };
  }

  condition(source: string | boolean): Template<boolean> {
    if (typeof source === "boolean") return constant(source, BOOLEAN);
    const value = expression(source, this.fields, this.place.complain);
    return { shape: BOOLEAN, uses: value.uses, render: (scope) => isTrue(value.render(scope)) };
  }

  prose(folder: "prompts" | "personas", name: string): Template {
    const fixed = this.fixed(name);
    const file = fixed === undefined ? undefined : this.rig.library.text(folder, fixed, this.place);
    if (!file) return constant("", TEXT);
    if (folder === "prompts" && file.value.trim() === "") {
      file.place.complain("the prompt is empty. Write what to ask");
    }
    // What a prompt can see depends on the step that uses it.
    return textTemplate(file.value, this.fields, (message, line) => {
      const problem = { ...file.place.locate([], line), message };
      this.place.problems.add(problem, ` (used at ${this.place.describe()})`);
    });
  }

  schema(source: unknown): Schema | undefined {
    if (typeof source === "string") return this.rig.library.schema(source, this.place);
    return compileSchema(source as Json, this.place);
  }

  fixed(source: string): string | undefined {
    const template = this.text(source);
    const moving = [...template.uses].find((name) => !FIXED_NAMES.includes(name));
    if (moving === undefined) return this.foresee(template);
    const allowed = FIXED_NAMES.join(", ");
    return this.place.complain(`"${moving}" changes from run to run. Here, use only ${allowed}`);
  }

  foresee<Result>(template: Template<Result>): Result | undefined {
    const { sample } = this.setting;
    if (![...template.uses].every((name) => Object.hasOwn(sample, name))) return undefined;
    // What a faulty template gives would only draw a second complaint.
    if (this.place.hasProblem()) return undefined;
    return this.place.attempt(() => template.render(sample));
  }

  permit(access: Access | "glob", path: string): void {
    const { policy } = this.setting;
    if (!policy) return;
    this.place.attempt(() =>
      access === "glob" ? readableGlob(policy, path) : policy.check(access, path),
    );
  }

  plan(call: Omit<PlannedCall, "times">): void {
    const { times } = this.setting.loops;
    if (times > 0) this.needs.calls.push({ ...call, times });
  }

  protected like(setting: Setting, fields: Fields, place: Place): StepChecker {
    return new StepChecker(setting, fields, place);
  }
}

function usesOf(templates: Template<Json>[]): Set<string> {
  return new Set(templates.flatMap(({ uses }) => [...uses]));
}
