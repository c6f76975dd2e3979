import { isObject, type Json, type JsonObject, own } from "../../core/json.ts";
import { type Form, formsIn } from "./forms.ts";
import { itemAt, objectAt, propertyOf, requiredOf } from "./parts.ts";

/**
 * Undoes what the wire did to an answer: nulls that stand for absent keys, and an enum's value in
 * other letter case. Anything else is left for the validator to judge.
 */
export function restore(answer: Json, root: JsonObject, nullForAbsent: boolean): Json {
  const formsOf = formsIn(root);

  function visit(value: Json, forms: Form[]): Json {
    if (typeof value === "string") return spelled(value, forms) ?? value;
    if (typeof value !== "object" || value === null) return value;
    if (forms.some((form) => form.type === undefined)) return value;
    if (Array.isArray(value)) {
      const lists = forms.filter((form) => form.type === "array");
      const formsAt = (index: number): Form[] =>
        lists.flatMap((list) => formsOf(itemAt(list, index)));
      return value.map((item, index) => visit(item, [...new Set(formsAt(index))]));
    }
    const closest = closestForms(value, forms);
    const fields = Object.entries(value)
      .filter(([name, field]) => !(closest[0] && standsForAbsent(closest[0], name, field)))
      .map(([name, field]): [string, Json] => {
        const fieldForms = closest.flatMap((form) => formsOf(propertyOf(form, name)));
        return [name, visit(field, [...new Set(fieldForms)])];
      });
    return Object.fromEntries(fields);
  }

  function standsForAbsent(form: Form, name: string, field: Json): boolean {
    if (field !== null || !nullForAbsent || requiredOf(form).includes(name)) return false;
    const schema = own(objectAt(form, "properties"), name);
    return schema !== undefined && !formsOf(schema).some(({ type = "null" }) => type === "null");
  }

  /** The members of a union that an object was most likely written for. */
  function closestForms(value: JsonObject, forms: Form[]): Form[] {
    const objects = forms.filter((form) => form.type === "object");
    if (objects.length < 2) return objects;
    const counts = objects.map((form) => misfits(value, form));
    const fewest = Math.min(...counts);
    return objects.filter((_, index) => counts[index] === fewest);
  }

  function misfits(value: JsonObject, form: Form): number {
    const missing = requiredOf(form).filter((name) => !Object.hasOwn(value, name));
    const wrong = Object.entries(value).filter(([name, field]) => {
      const schema = own(objectAt(form, "properties"), name);
      if (schema === undefined) return true;
      return !standsForAbsent(form, name, field) && !resembles(field, formsOf(schema));
    });
    return missing.length + wrong.length;
  }

  return visit(answer, formsOf(root));
}

/** A look at the type and the literals only, which is what tells a union's members apart. */
function resembles(value: Json, forms: Form[]): boolean {
  if (typeof value === "string") return spelled(value, forms) !== undefined;
  return forms.some(({ type, enum: literals }) => {
    if (type === undefined) return true;
    if (isObject(value)) return type === "object";
    if (Array.isArray(value)) return type === "array";
    if (literals) return literals.includes(value);
    if (value === null) return type === "null";
    return type === typeof value || (type === "integer" && Number.isInteger(value));
  });
}

/** The text as the schema spells it, or undefined if it allows no such text, or several. */
function spelled(text: string, forms: Form[]): string | undefined {
  const textForms = forms.filter(({ type = "string" }) => type === "string");
  if (textForms.some((form) => form.enum?.includes(text) ?? true)) return text;
  const literals = new Set(textForms.flatMap((form) => form.enum as string[]));
  const alike = [...literals].filter((literal) => literal.toLowerCase() === text.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}
