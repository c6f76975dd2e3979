import { Fault, messageOf } from "../core/errors.ts";
import { type Json, parseJson } from "../core/json.ts";
import { ANY, listOf, NULL, type Shape } from "../core/shape.ts";
import { decodeText, NOT_UTF8 } from "../core/text.ts";
import { Place, type Problems } from "./problems.ts";
import type { Rig } from "./rig.ts";
import type { Schema } from "./schema.ts";

/** What one state file must look like, by its name and the rig's `schemas`. */
export class StateRules {
  /** One JSON value, one on each line, or any text. */
  readonly notation: "json" | "lines" | "text";
  private readonly schemas: Schema[];

  /** Only the schemas that match are read and compiled. */
  constructor(rig: Rig, path: string, problems: Problems) {
    const matches = rig.stateSchemas.filter(({ glob }) => glob.matches(path));
    this.schemas = matches.flatMap(
      ({ name, place }) =>
        rig.library.schema(name, new Place(problems, place.locate, place.path)) ?? [],
    );
    if (/\.(jsonl|ndjson)$/i.test(path)) this.notation = "lines";
    else this.notation = matches.length > 0 || /\.json$/i.test(path) ? "json" : "text";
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
    const json = text
      .split("\n")
      .flatMap((line, index) =>
        line.trim() === "" ? [] : [this.value(line, `line ${index + 1} of ${subject}`, advice)],
      );
    return { text, json };
  }

  private value(text: string, subject: string, advice: string): Json {
    let value: Json;
    try {
      value = parseJson(text);
    } catch (error) {
      throw new Fault(
        `${subject} is not valid JSON (${byLine(messageOf(error), text)}). ${advice}`,
      );
    }
    for (const schema of this.schemas) {
      const problem = schema.check(value);
      if (problem) throw new Fault(`${subject} breaks its schema: ${problem}. ${advice}`);
    }
    return value;
  }
}

/** V8 counts characters from the start of the text, which no editor shows. */
function byLine(message: string, text: string): string {
  return message.replace(/(?: in JSON)? at position (\d+).*/, (_, position: string) => {
    const lines = text.slice(0, Number(position)).split("\n");
    const column = `column ${(lines.at(-1)?.length ?? 0) + 1}`;
    return text.includes("\n") ? ` at line ${lines.length}, ${column}` : ` at ${column}`;
  });
}
