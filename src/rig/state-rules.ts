import { Fault } from "../core/errors.ts";
import { type Json, parseJson } from "../core/json.ts";
import { keepLongNumbers } from "../core/long-numbers.ts";
import { ANY, listOf, NULL, type Shape } from "../core/shape.ts";
import { decodeText, NOT_UTF8 } from "../core/text.ts";
import { describeJsonError } from "./json-error.ts";
import { Place, type Problems } from "./problems.ts";
import type { Rig } from "./rig.ts";
import type { Schema } from "./schema.ts";

/** A state file breaks its rules: on a line, or at a JSON pointer such as `/items/0`. */
export class BrokenState extends Fault {
  constructor(
    message: string,
    readonly where: { line: number } | { pointer: string },
  ) {
    super(message);
  }
}

/** One JSON value, one on each line, or any text. */
type Notation = "json" | "lines" | "text";

/** By the file's name alone. */
export function notationOf(path: string): Notation {
  if (/\.(jsonl|ndjson)$/i.test(path)) return "lines";
  return /\.json$/i.test(path) ? "json" : "text";
}

/** What one state file must look like, by its name and the rig's `schemas`. */
export class StateRules {
  readonly notation: Notation;
  private readonly schemas: Schema[];

  /** Only the schemas that match are read and compiled. */
  constructor(rig: Rig, path: string, problems: Problems) {
    const matches = rig.stateSchemas.filter(({ glob }) => glob.matches(path));
    this.schemas = matches.flatMap(
      ({ name, place }) =>
        rig.library.schema(name, new Place(problems, place.locate, place.path)) ?? [],
    );
    const named = notationOf(path);
    this.notation = named === "text" && matches.length > 0 ? "json" : named;
  }

  /** Of the `json` that `parse` gives. */
  get shape(): Shape {
    const value = this.schemas[0]?.shape ?? ANY;
    return { json: value, lines: listOf(value), text: NULL }[this.notation];
  }

  /** Throws a Fault that opens with `subject` and ends with `advice`. */
  parse(
    content: Uint8Array | string,
    subject: string,
    advice: string,
  ): { text: string; json: Json } {
    const text = typeof content === "string" ? content : decodeText(content);
    if (text === undefined) throw new Fault(`${subject} ${NOT_UTF8}`);
    if (this.notation === "text") return { text, json: null };
    if (this.notation === "json") return { text, json: this.value(text, subject, advice) };
    const json = text.split("\n").flatMap((line, index) => {
      if (line.trim() === "") return [];
      const help =
        line.trim() === "[" ? `It needs one value on each line, not a list. ${advice}` : advice;
      return [this.value(line, `line ${index + 1} of ${subject}`, help, index + 1)];
    });
    return { text, json };
  }

  /** `ownLine` is the line of a file that has one value on each. */
  private value(text: string, subject: string, advice: string, ownLine?: number): Json {
    let value: Json;
    try {
      value = parseJson(text);
    } catch (error) {
      const { words, line } = describeJsonError(error, text);
      const message = `${subject} is not valid JSON (${words}). ${advice}`;
      throw new BrokenState(message, { line: ownLine ?? line });
    }
    for (const schema of this.schemas) {
      const problem = schema.check(value);
      if (!problem) continue;
      const pointer = /^(\/.*?) must /.exec(problem)?.[1] ?? "";
      const message = `${subject} breaks its schema: ${problem}. ${advice}`;
      throw new BrokenState(message, ownLine === undefined ? { pointer } : { line: ownLine });
    }
    return keepLongNumbers(text, value);
  }
}
