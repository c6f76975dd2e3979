import { Fault, messageOf } from "../core/errors.ts";
import { type Json, parseJson } from "../core/json.ts";
import type { Schema } from "../rig/schema.ts";

/** Throws unless JSON from outside meets its schema. `advice` is for text that is no JSON. */
export function checkTyped(
  text: string,
  schema: Schema | undefined,
  subject: string,
  advice: string,
): void {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new Fault(`${subject} is not JSON (${messageOf(error)}). ${advice}`);
  }
  const problem = schema?.check(value);
  if (problem) throw new Fault(`${subject} breaks the schema: ${problem}`);
}
