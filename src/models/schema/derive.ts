import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { resolveRef } from "../../core/shape.ts";
import { constraintsOf, isBareRef, isOpen } from "./constraints.ts";
import type { Dialect, Measure } from "./dialects.ts";
import { type Form, formsIn, type FormsOf } from "./forms.ts";
import { itemAt, objectAt, propertyOf, requiredOf, textAt, tupleOf } from "./parts.ts";

/** The key under which an answer that is no object travels. */
export const WRAPPER = "value";

/** References are written out in place, which a few lines of schema could make endless. */
const MOST_NODES = 20_000;

class Inexpressible extends Error {}

export interface Derived {
  schema: JsonObject;
  wrapped: boolean;
}

/** The author's schema in a server's dialect, or undefined if that would bar a valid answer. */
export function derive(root: JsonObject, dialect: Dialect): Derived | undefined {
  try {
    return new Derivation(root, dialect).run();
  } catch (error) {
    if (error instanceof Inexpressible) return undefined;
    throw error;
  }
}

class Derivation {
  private readonly formsOf: FormsOf;
  private readonly room: Dialect["ceilings"];
  /** The references being written out, the names of those that recur, and what those stand for. */
  private readonly open = new Set<string>();
  private readonly names = new Map<string, string>();
  private readonly definitions: JsonObject = {};

  constructor(
    private readonly root: JsonObject,
    private readonly dialect: Dialect,
  ) {
    this.formsOf = formsIn(root);
    this.room = { nodes: MOST_NODES, ...dialect.ceilings };
  }

  run(): Derived {
    const [first, ...others] = this.formsOf(this.root);
    const wrapped = first?.type !== "object" || others.length > 0;
    const wrapper = { type: "object", properties: { [WRAPPER]: this.root }, required: [WRAPPER] };
    const schema = this.form(wrapped ? wrapper : first, 1);
    if (this.names.size > 0) schema.$defs = this.definitions;
    return { schema, wrapped };
  }

  private node(schema: Json, depth: number): JsonObject {
    if (isBareRef(schema)) return this.reference(schema, depth);
    const choices = this.formsOf(schema).map((form) => this.form(form, depth));
    const [first, ...others] = choices;
    if (!first) throw new Inexpressible();
    if (others.length === 0) return first;

    this.spend("unions", 1);
    const description = isObject(schema) ? textAt(schema, "description") : undefined;
    for (const choice of choices) {
      if (choice.description === description) delete choice.description;
    }
    return description ? { description, anyOf: choices } : { anyOf: choices };
  }

  private reference({ $ref, description }: { $ref: string } & JsonObject, depth: number): JsonObject {
    if (this.open.has($ref) && !this.names.has($ref)) {
      if (!this.dialect.recursion) throw new Inexpressible();
      this.names.set($ref, `part${this.names.size + 1}`);
    }
    if (!this.names.has($ref)) {
      this.open.add($ref);
      const target = this.node(resolveRef(this.root, $ref) ?? true, depth);
      this.open.delete($ref);
      const name = this.names.get($ref);
      if (name === undefined) {
        const words = [description, target.description].filter((part) => typeof part === "string");
        return words.length > 0 ? { ...target, description: words.join("\n") } : target;
      }
      this.definitions[name] = target;
    }
    return { $ref: `#/$defs/${this.names.get($ref)}` };
  }

  private form(form: Form, depth: number): JsonObject {
    this.spend("nodes", 1);
    const nests = form.type === "object" || form.type === "array";
    if (nests && (depth > this.dialect.depth || form.enum)) throw new Inexpressible();
    if (form.type === undefined && this.dialect.strict) throw new Inexpressible();

    const wire = constraintsOf(form, this.dialect);
    if (form.enum && form.type !== "null") {
      this.spend("literals", form.enum.length);
      this.spend("characters", JSON.stringify(form.enum).length);
      wire.enum = form.enum;
    }
    if (form.type === "object") return { ...wire, ...this.fields(form, depth + 1) };
    if (form.type === "array") return { ...wire, items: this.items(form, depth + 1) };
    return wire;
  }

  private fields(form: Form, depth: number): JsonObject {
    const open = isOpen(form, this.formsOf);
    if (open && this.dialect.strict) throw new Inexpressible();

    const required = requiredOf(form);
    const listed = new Set([...Object.keys(objectAt(form, "properties")), ...required]);
    const names = [...listed].filter((name) => this.formsOf(propertyOf(form, name)).length > 0);
    this.spend("properties", names.length);
    this.spend("characters", names.join("").length);
    const properties = names.map((name): [string, Json] => {
      const schema = propertyOf(form, name);
      return [name, required.includes(name) ? this.node(schema, depth) : this.optional(schema, depth)];
    });
    return {
      properties: Object.fromEntries(properties),
      required: names.filter((name) => this.dialect.nullForAbsent || required.includes(name)),
      additionalProperties: open && this.otherFields(form, depth),
    };
  }

  private optional(schema: Json, depth: number): JsonObject {
    this.spend("optionals", 1);
    const wire = this.node(schema, depth);
    const takesNull = this.formsOf(schema).some((form) => form.type === "null");
    if (takesNull || !this.dialect.nullForAbsent) return wire;
    if (Array.isArray(wire.anyOf)) return { ...wire, anyOf: [...wire.anyOf, { type: "null" }] };
    return { anyOf: [wire, { type: "null" }] };
  }

  private otherFields(form: Form, depth: number): Json {
    const patterned = Object.values(objectAt(form, "patternProperties"));
    const rest = form.additionalProperties ?? patterned.length === 0;
    return rest === true || this.anyOf([...patterned, rest], depth);
  }

  /** No dialect has tuples: each place takes what any place may hold, and the description says more. */
  private items(form: Form, depth: number): JsonObject {
    const tuple = tupleOf(form);
    const rest = itemAt(form, tuple.length);
    return this.anyOf(tuple.length > 0 && rest === true ? tuple : [...tuple, rest], depth);
  }

  private anyOf(schemas: Json[], depth: number): JsonObject {
    const [first = false, ...others] = schemas.filter((schema) => schema !== false);
    return this.node(others.length > 0 ? { anyOf: schemas } : first, depth);
  }

  private spend(measure: Measure, amount: number): void {
    const left = (this.room[measure] ?? Infinity) - amount;
    if (left < 0) throw new Inexpressible();
    this.room[measure] = left;
  }
}
