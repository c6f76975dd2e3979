import { Fault, messageOf } from "../core/errors.ts";
import { type Json, parseJson } from "../core/json.ts";
import { keepLongNumbers } from "../core/long-numbers.ts";
import type { Schema } from "../rig/schema.ts";

/** JSON from outside, as a value that meets its schema. `advice` is for text that is no JSON. */
export function typedJson(
  text: string,
  schema: Schema | undefined,
  subject: string,
  advice: string,
): Json {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new Fault(`${subject} is not JSON (${messageOf(error)}). ${advice}`);
  }
  const problem = schema?.check(value);
  if (problem) throw new Fault(`${subject} breaks the schema: ${problem}`);
  return keepLongNumbers(text, value);
}
