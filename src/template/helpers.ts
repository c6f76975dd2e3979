import { isDeepStrictEqual } from "node:util";
import { Fault } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { BOOLEAN, either, NUMBER, type Shape, TEXT } from "../core/shape.ts";
import { clip } from "../core/text.ts";
import { shiftDate } from "../schedule/slot.ts";

export type Scope = Record<string, unknown>;

export interface Helper {
  example: string;
  /** The fewest and the most arguments. */
  arity: [number, number];
  /** The kinds that each argument may be; the last entry also covers those after it. */
  takes?: Shape["kind"][][];
  /** Its arguments must be of one kind. */
  alike?: boolean;
  gives(shapes: Shape[]): Shape;
  call(values: unknown[], scope: Scope): unknown;
}

/** False means false, null, 0, "" or an empty list. */
export function isTrue(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export function asText(value: unknown): string {
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function same([a, b]: unknown[]): boolean {
  return a === b || isDeepStrictEqual(a ?? null, b ?? null);
}

export function refuse(helper: string, wanted: string, value: unknown): never {
  const found = clip(JSON.stringify(value ?? null), 60);
  const advice = found === "null" ? ". Give it a default, as in (or value 0)" : "";
  throw new Fault(`${helper} needs ${wanted}, but got ${found}${advice}`);
}

function comparison(name: string, holds: (a: number, b: number) => boolean): Helper {
  return {
    example: `(${name} score.value 7)`,
    arity: [2, 2],
    takes: [["number", "text"]],
    alike: true,
    gives: () => BOOLEAN,
    call([a = null, b = null]) {
      if (a === null || b === null) return false;
      if (typeof a !== typeof b || typeof a === "object") {
        refuse(name, "two numbers or two texts", [a, b]);
      }
      return holds(a as number, b as number);
    },
  };
}

export const HELPERS: Record<string, Helper> = {
  eq: { example: '(eq mood "calm")', arity: [2, 2], gives: () => BOOLEAN, call: same },
  ne: { example: '(ne mood "calm")', arity: [2, 2], gives: () => BOOLEAN, call: (v) => !same(v) },
  gt: comparison("gt", (a, b) => a > b),
  gte: comparison("gte", (a, b) => a >= b),
  lt: comparison("lt", (a, b) => a < b),
  lte: comparison("lte", (a, b) => a <= b),
  and: {
    example: "(and fresh verdict.approved)",
    arity: [2, Infinity],
    gives: () => BOOLEAN,
    call: (values) => values.every(isTrue),
  },
  or: {
    example: '(or note.text "none")',
    arity: [2, Infinity],
    gives: either,
    call: (values) => values.find(isTrue) ?? values.at(-1),
  },
  not: { example: "(not fresh)", arity: [1, 1], gives: () => BOOLEAN, call: ([v]) => !isTrue(v) },
  add: {
    example: "(add count.json.total 1)",
    arity: [2, Infinity],
    takes: [["number"]],
    gives: () => NUMBER,
    call: (values) =>
      values.reduce<number>(
        (sum, value) => sum + (typeof value === "number" ? value : refuse("add", "numbers", value)),
        0,
      ),
  },
  length: {
    example: "(length entries)",
    arity: [1, 1],
    takes: [["list", "text", "object"]],
    gives: () => NUMBER,
    call([value = null]) {
      if (value === null) return 0;
      if (typeof value === "string" || Array.isArray(value)) return Array.from(value).length;
      return isObject(value) ? Object.keys(value).length : refuse("length", "a list", value);
    },
  },
  join: {
    example: '(join tags ", ")',
    arity: [1, 2],
    takes: [["list"], ["text"]],
    gives: () => TEXT,
    call([list = null, separator = ", "]) {
      if (list === null) return "";
      if (!Array.isArray(list)) return refuse("join", "a list", list);
      return list.map(asText).join(asText(separator));
    },
  },
  json: {
    example: "(json world.json)",
    arity: [1, 1],
    gives: () => TEXT,
    call: ([value]) => JSON.stringify(value ?? null),
  },
  day: {
    example: "(day -1)",
    arity: [1, 1],
    takes: [["number"]],
    gives: () => TEXT,
    call([days], scope) {
      const sound = Number.isInteger(days) && Math.abs(days as number) < 100_000;
      if (!sound) refuse("day", "a whole number of days", days);
      return shiftDate(scope.date as string, days as number);
    },
  },
};
