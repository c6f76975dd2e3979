import { Script } from "node:vm";
import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { codeOf, Fault, messageOf } from "../core/errors.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { expressionOf } from "../core/pattern.ts";
import type { Shape } from "../core/shape.ts";
import { clip } from "../core/text.ts";
import type { Place } from "./problems.ts";
import { inspectSchema } from "./schema-inspect.ts";
import { shapeOfSchema } from "./schema-shape.ts";

/** An author's JSON Schema: draft-07 or 2020-12. */
export interface Schema {
  json: JsonObject;
  shape: Shape;
  /** What is wrong with a value, in words that a person or a model can act on. */
  check(value: Json): string | undefined;
}

const MOST_ERRORS = 10;

const OPTIONS: Options = {
  allErrors: true,
  ownProperties: true,
  // `inspectSchema` does this work, with line numbers and without compiling a meta-schema.
  meta: false,
  validateSchema: false,
  strict: false,
  strictNumbers: true,
  addUsedSchema: false,
  multipleOfPrecision: 9,
  logger: false,
  formats: fullFormats,
  code: { optimize: false, regExp: Object.assign(expressionOf, { code: "expressionOf" }) },
};

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;
const compiled = new Map<string, Schema>();

export function compileSchema(source: Json, place: Place): Schema | undefined {
  const text = JSON.stringify(source);
  const known = compiled.get(text);
  if (known) return known;
  if (!isObject(source)) return place.complain("a schema must be a map, as in { type: object }");

  const { $schema = "", ...json } = structuredClone(source);
  const old = /draft-0/.test(JSON.stringify($schema)) || /"items":\[/.test(text);
  const ajv = old ? (draft7 ??= new Ajv(OPTIONS)) : (draft2020 ??= new Ajv2020(OPTIONS));
  const verdict = inspectSchema(json, ajv, place);
  if (!verdict.sound) return undefined;
  try {
    // Ajv resolves `$ref: "#"` only in a schema that has a name.
    const validate = ajv.compile({ $id: "cronrig:schema", ...json });
    const passes = verdict.maySpin ? withDeadline(validate) : validate;
    const schema: Schema = {
      json,
      shape: shapeOfSchema(json),
      check: (value) => (passes(value) ? undefined : describe(validate.errors ?? [])),
    };
    compiled.set(text, schema);
    return schema;
  } catch (error) {
    return place.complain(`the schema does not compile: ${messageOf(error)}. Mend that part`);
  }
}

/** V8 can interrupt a backtracking pattern, but only from a script that was given a timeout. */
function withDeadline(validate: ValidateFunction): (value: Json) => boolean {
  const slot = Symbol.for("cronrig.check");
  const script = new Script('globalThis[Symbol.for("cronrig.check")]()');
  return (value) => {
    Reflect.set(globalThis, slot, () => validate(value));
    try {
      return script.runInThisContext({ timeout: deadlineMs(value) }) as boolean;
    } catch (error) {
      if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      throw new Fault(
        "the schema took too long over this value. Simplify its pattern (a repeat inside a " +
          "repeat, such as (\\w+ ?)*, is the usual cause), or drop uniqueItems from a long list",
      );
    } finally {
      Reflect.deleteProperty(globalThis, slot);
    }
  };
}

/** A large value gets a further millisecond for each two kilobytes. */
function deadlineMs(value: Json): number {
  return LIMITS.patternMs + Math.round(JSON.stringify(value).length / 2000);
}

function describe(errors: ErrorObject[]): string {
  const lines = errors.slice(0, MOST_ERRORS).map(({ instancePath, message, params }) => {
    const { additionalProperty, allowedValues, allowedValue } = params as JsonObject;
    const detail = additionalProperty ?? allowedValues ?? allowedValue;
    const named = detail === undefined ? "" : `: ${clip(JSON.stringify(detail), 200)}`;
    return `${clip(instancePath, 200) || "the value"} ${message}${named}`;
  });
  const more = errors.length - lines.length;
  return [...new Set(lines), ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}
