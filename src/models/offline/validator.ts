import type { Json, JsonObject } from "../../core/json.ts";
import type { Place } from "../../rig/problems.ts";
import { compileSchema, type Schema } from "../../rig/schema.ts";

/** A question's schema was checked when it was loaded, so there is nobody to complain to. */
const NOWHERE = { at: () => NOWHERE, complain: () => undefined } as unknown as Place;

const schemas = new WeakMap<JsonObject, Schema | undefined>();

/** The very check that the answer will meet. */
export function validatorFor(json: JsonObject): (value: Json) => boolean {
  if (!schemas.has(json)) schemas.set(json, compileSchema(json, NOWHERE));
  const schema = schemas.get(json);
  return (value) => schema?.check(value) === undefined;
}
