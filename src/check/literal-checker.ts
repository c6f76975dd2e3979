import { describeProblem, Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { ANY, type Fields, TEXT } from "../core/shape.ts";
import { Place, Problems } from "../rig/problems.ts";
import { type Body, noNeeds } from "../steps/kind.ts";
import { constant, type Template } from "../template/template.ts";
import { type Setting, StepChecker } from "./checker.ts";

export type Routine = (step: object) => unknown;

/** Stands for the module itself, where a complaint needs no file: the step's name says where. */
const HERE = "";

/** Checks a call from a process module. Its arguments are data, and never become templates. */
export class LiteralChecker extends StepChecker {
  private nested: (routine: Routine) => Body = () => {
    throw new Fault("this step has no steps of its own");
  };

  static of(
    setting: Setting,
    fields: Fields,
    kind: string,
    nested: (routine: Routine) => Body,
  ): LiteralChecker {
    const place = Place.inText(new Problems(), HERE).at(kind);
    const checker = new LiteralChecker({ ...setting, needs: noNeeds() }, fields, place);
    checker.nested = nested;
    return checker;
  }

  override text(source: string): Template {
    return constant(source, TEXT);
  }

  override value(source: unknown): Template<Json> {
    return constant(source as Json, ANY);
  }

  override body([routine]: unknown[]): Body {
    if (typeof routine === "function") return this.nested(routine as Routine);
    throw new Fault('in a module, "steps" is a function: async (step) => { … }');
  }

  throwIfWrong(): void {
    const problems = this.place.problems.list();
    const words = problems.map((problem) =>
      problem.file === HERE ? problem.message : describeProblem(problem),
    );
    if (words.length > 0) throw new Fault(words.join("; "));
  }

  protected override like(setting: Setting, fields: Fields, place: Place): StepChecker {
    const checker = new LiteralChecker(setting, fields, place);
    checker.nested = this.nested;
    return checker;
  }
}
