// What the steps that work on lists have in common.
import { Fault } from "../core/errors.ts";
import { isObject, type Json, own } from "../core/json.ts";
import { ANY, describeShape, fieldOf, type Shape } from "../core/shape.ts";
import { clip, suggest } from "../core/text.ts";
import type { Scope } from "../template/helpers.ts";
import type { Checker } from "./kind.ts";

export const ITEMS = {
  type: ["string", "array"],
  description: 'A list, or a template that gives one, as in `"{{feed.items}}"`. Null is empty.',
} as const;

export interface Items {
  item: Shape;
  /** How many there can be, if that is known. */
  most: number | undefined;
  render(scope: Scope): Json[];
}

export function checkItems(source: unknown, step: Checker): Items {
  const checker = step.at("items");
  const template = checker.value(source);
  const { shape } = template;
  if (!["list", "any", "null"].includes(shape.kind)) {
    const plain = typeof source === "string" && !source.includes("{{");
    const advice = plain ? `Write "{{${source}}}"` : "Name a list";
    checker.place.complain(`items is ${describeShape(shape)}, but must be a list. ${advice}`);
  }
  const known = checker.foresee(template);
  return {
    item: shape.kind === "list" ? shape.item : ANY,
    most: Array.isArray(known) ? known.length : shape.kind === "list" ? shape.most : undefined,
    render: (scope) => asList(template.render(scope), "items"),
  };
}

export function asList(value: Json, name: string): Json[] {
  if (value === null || Array.isArray(value)) return value ?? [];
  throw new Fault(`${name} must be a list, but is ${clip(JSON.stringify(value), 60)}`);
}

/** A dotted path into each item, such as `score.value`. Where it leads nowhere, it gives null. */
export function checkField(
  path: string,
  item: Shape,
  { place }: Checker,
): { shape: Shape; of(item: Json): Json } {
  const names = path.split(".");
  const shape = names.reduce((owner, name) => {
    const field = fieldOf(owner, name);
    if (field) return field;
    const hint = suggest(name, owner.kind === "object" ? Object.keys(owner.fields) : []);
    return place.complain(`"${path}" leads nowhere: there is no field "${name}". ${hint}`) ?? ANY;
  }, item);
  const step = (value: Json, name: string): Json =>
    (Array.isArray(value) ? value[Number(name)] : isObject(value) ? own(value, name) : null) ??
    null;
  return { shape, of: (value) => names.reduce(step, value) };
}

/** The lower of two bounds, either of which may be unknown. */
export function lower(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

/** An object is known by its identity, but a plain value only by where it came from. */
export function asMarked(item: Shape): Shape {
  return item.kind === "object" || item.kind === "list" ? item : { ...item, marked: true };
}

/** False for a page number, say, that merely equals an id which `unseen` has marked. */
export function mayBeMarked(item: Shape): boolean {
  if (item.kind === "any" || item.kind === "list") return true;
  if (item.kind !== "object") return item.marked === true;
  const { item: wrapped, ok, error } = item.fields;
  return wrapped && ok && error ? mayBeMarked(wrapped) : true;
}
