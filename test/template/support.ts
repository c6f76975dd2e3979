import type { JsonObject } from "../../src/core/json.ts";
import { ANY, type Fields, mapValues, shapeOfValue } from "../../src/core/shape.ts";
import { expression, textTemplate, valueTemplate } from "../../src/template/template.ts";

export const shapesOf = (values: JsonObject): Fields => mapValues(values, shapeOfValue);
/** As for a JSON file with no schema. */
export const untyped = (values: JsonObject): Fields => mapValues(values, () => ANY);

export function fail(message: string): never {
  throw new Error(`complaint: ${message}`);
}

const renderer =
  (make: typeof valueTemplate) =>
  (source: string, values: JsonObject = {}, shapes = shapesOf(values)) =>
    make(source, shapes, fail).render(values);

export const text = renderer(textTemplate);
export const value = renderer(valueTemplate);
export const evaluate = renderer(expression);

/** Each as `line: message`. */
export function complaints(
  source: string,
  values: JsonObject,
  make: typeof valueTemplate = textTemplate,
) {
  const heard: string[] = [];
  make(source, shapesOf(values), (message, line) => heard.push(`${line}: ${message}`));
  return heard;
}
