import type { Json, JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { isOpen } from "../schema/constraints.ts";
import { type Form, formsIn } from "../schema/forms.ts";
import { both } from "../schema/merge.ts";
import { itemAt, numberAt, objectAt, propertyOf, requiredOf, tupleOf } from "../schema/parts.ts";
import { inventNumber } from "./number.ts";
import type { Random } from "./random.ts";
import { inventText, word } from "./text.ts";

/** From this depth on, only what the schema demands is made, so that recursion ends. */
const LEAN_DEPTH = 5;
const MOST_VALUES = 100_000;
const SPARE_TRIES = 50;

/** A value drawn to fit the schema. It can miss `not`, the "only one" of `oneOf`, and the like. */
export function invent(root: JsonObject, random: Random): Json {
  const formsOf = formsIn(root);
  const isPossible = (schema: Json): boolean => formsOf(schema).length > 0;
  let made = 0;

  function value(schema: Json, depth: number): Json {
    const form = choose(formsOf(schema), depth);
    if (!form || depth >= LIMITS.nesting || ++made > MOST_VALUES) return null;
    if (form.if !== undefined) return value(decided(form), depth);
    if (form.enum) return random.pick(form.enum) ?? null;
    switch (form.type) {
      case "null":
        return null;
      case "boolean":
        return random.chance(0.75);
      case "integer":
      case "number":
        return inventNumber(form, random);
      case "array":
        return list(form, depth + 1);
      case "object":
        return object(form, depth + 1);
      default:
        return inventText(form, random);
    }
  }

  /** Null is the rare choice, since it shows the least. */
  function choose(forms: Form[], depth: number): Form | undefined {
    if (forms.length < 2) return forms[0];
    const shunned = depth >= LEAN_DEPTH ? ["object", "array"] : ["null"];
    const liked = forms.filter((form) => !shunned.includes(form.type ?? ""));
    return random.pick(liked.length > 0 && random.chance(0.8) ? liked : forms);
  }

  function decided({ if: test = true, then = true, else: otherwise = true, ...rest }: Form): Json {
    const met = { allOf: [rest, test, then] };
    return random.chance(0.5) && isPossible(met) ? met : both(rest, otherwise);
  }

  function list(form: Form, depth: number): Json[] {
    const contained = form.contains === undefined ? 0 : (numberAt(form, "minContains") ?? 1);
    const least = Math.max(numberAt(form, "minItems") ?? 0, contained);
    const usual = depth >= LEAN_DEPTH ? 0 : tupleOf(form).length || random.between(1, 3);
    const length = Math.min(Math.max(least, usual), numberAt(form, "maxItems") ?? Infinity);

    const items: Json[] = [];
    const seen = new Set<string>();
    let repeats = 0;
    while (items.length < length && repeats < SPARE_TRIES * length && made <= MOST_VALUES) {
      const schema = itemAt(form, items.length);
      if (!isPossible(schema)) break;
      const narrowed = items.length < contained ? both(schema, form.contains ?? true) : schema;
      const item = value(isPossible(narrowed) ? narrowed : schema, depth);
      const isRepeat = form.uniqueItems === true && seen.has(JSON.stringify(item));
      if (form.uniqueItems === true) seen.add(JSON.stringify(item));
      if (isRepeat) repeats++;
      else items.push(item);
    }
    return items;
  }

  function object(form: Form, depth: number): JsonObject {
    const listed = Object.keys(objectAt(form, "properties"));
    const least = numberAt(form, "minProperties") ?? 0;
    const most = numberAt(form, "maxProperties") ?? Infinity;
    const names = new Set(requiredOf(form));
    const add = (name: string): void => {
      if (names.size < most && isPossible(propertyOf(form, name))) names.add(name);
    };

    const lavish = depth < LEAN_DEPTH;
    for (const name of listed) if (lavish && random.chance(0.75)) add(name);
    for (const name of listed) if (names.size < least) add(name);
    const isMap = listed.length === 0 && isOpen(form, formsOf);
    const wanted = Math.min(Math.max(least, lavish && isMap ? 2 : 0), MOST_VALUES);
    for (let tries = 0; names.size < wanted && tries < wanted + SPARE_TRIES; tries++) {
      add(freeKey(form, tries));
    }
    for (const name of names) for (const other of neededBeside(name, form)) names.add(other);

    const ordered = new Set([...listed.filter((name) => names.has(name)), ...names]);
    return Object.fromEntries(
      [...ordered].map((name) => [name, value(propertyOf(form, name), depth)]),
    );
  }

  function freeKey(form: Form, tries: number): string {
    const pattern = random.pick(Object.keys(objectAt(form, "patternProperties")));
    if (pattern === undefined && form.propertyNames === undefined) {
      return tries < 4 ? word(random) : `${word(random)}${tries}`;
    }
    const rule = { type: "string", ...(pattern !== undefined && { pattern }) };
    const key = value(both(rule, form.propertyNames ?? true), 0);
    return typeof key === "string" ? key : word(random);
  }

  return value(root, 0);
}

function neededBeside(name: string, form: Form): string[] {
  return ["dependentRequired", "dependencies"].flatMap((keyword) => {
    const others = objectAt(form, keyword)[name];
    return Array.isArray(others) ? (others as string[]) : [];
  });
}
