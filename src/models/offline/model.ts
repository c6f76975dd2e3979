import type { Json } from "../../core/json.ts";
import type { Model, Question } from "../../core/model.ts";
import { Place, Problems } from "../../rig/problems.ts";
import { compileSchema } from "../../rig/schema.ts";
import { invent } from "./invent.ts";
import { seeded } from "./random.ts";

const MOST_DRAWS = 200;
/** All the draws for one answer, together. */
const MOST_DRAWN_BYTES = 4_000_000;
const BYTES_PER_TOKEN = 4;

/** Answers with placeholders that depend on nothing but the seed and the schema. */
export const offline: Model = (question) => {
  const { signal, system = "", turns, schema } = question;
  if (signal.aborted) return Promise.reject(signal.reason as Error);

  const value = draw(question);
  const text = JSON.stringify(value);
  const input = tokensIn([system, JSON.stringify(schema), ...turns.map((turn) => turn.content)]);
  // No real call could cost more than its cap, and the budget counts on that.
  const output = Math.min(tokensIn([text]), question.maxTokens);
  return Promise.resolve({ kind: "json", value, text, tokens: { input, output } });
};

/** If no draw fits, the last is given, and the caller's check says what is wrong with it. */
function draw({ schema, seed, turns }: Question): Json {
  const random = seeded(`${turns.length} ${seed}`);
  // The schema's problems were reported when the rig was loaded, so none are looked for here.
  const compiled = compileSchema(schema, Place.inText(new Problems(), "schema"));
  let value = invent(schema, random);
  let drawnBytes = 0;
  for (let draws = 1; draws < MOST_DRAWS && compiled?.check(value); draws++) {
    drawnBytes += JSON.stringify(value).length;
    if (drawnBytes > MOST_DRAWN_BYTES) break;
    value = invent(schema, random);
  }
  return value;
}

function tokensIn(texts: string[]): number {
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}
