import type { JsonObject } from "../../core/json.ts";
import { numberAt } from "../schema/parts.ts";
import type { Random } from "./random.ts";

/** How many steps wide an open range is taken to be. */
const SPAN = 100;
const TRIES = 50;

export function inventNumber(schema: JsonObject, random: Random): number {
  const above = numberAt(schema, "exclusiveMinimum") ?? -Infinity;
  const below = numberAt(schema, "exclusiveMaximum") ?? Infinity;
  const least = Math.max(numberAt(schema, "minimum") ?? -Infinity, above);
  const most = Math.min(numberAt(schema, "maximum") ?? Infinity, below);
  const multiple = numberAt(schema, "multipleOf");
  const whole = schema.type === "integer";

  const step = multiple ?? (whole || most - least > 10 ? 1 : 0.01);
  const [first, last] = closed(Math.ceil(least / step), Math.floor(most / step));
  for (let tries = 0; tries < TRIES; tries++) {
    const exact = random.between(first, last) * step;
    // 7 × 0.01 has dust on it. Whole numbers have none, and may need all their digits.
    const value = Number.isInteger(exact) ? exact : Number(exact.toPrecision(12));
    const inRange = value >= least && value <= most && value > above && value < below;
    const onStep = multiple === undefined || Number.isInteger(value / multiple);
    // Adding zero turns -0 into 0.
    if (inRange && onStep && (!whole || Number.isInteger(value))) return value + 0;
  }
  return [least / 2 + most / 2, least, most].find(Number.isFinite) ?? 0;
}

function closed(first: number, last: number): [number, number] {
  const start = Number.isFinite(first) ? first : last > 0 ? 0 : last - SPAN;
  return [start, Number.isFinite(last) ? last : start + SPAN];
}
