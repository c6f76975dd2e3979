import type { Json } from "../core/json.ts";
import { ANY, describeShape, listOf } from "../core/shape.ts";
import { byText } from "../core/text.ts";
import { asText } from "../template/helpers.ts";
import { asList, checkField, checkItems, ITEMS, type Items, lower } from "./items.ts";
import { type Checker, defineKind } from "./kind.ts";

export const pick = defineKind(
  {
    title: "pick",
    description: "Flattens, filters, sorts and cuts a list, in that order. Gives a list.",
    type: "object",
    additionalProperties: false,
    required: ["items"],
    properties: {
      items: ITEMS,
      from: { type: "string", description: "A dotted path to a list in each item, to flatten." },
      where: { type: "string", description: "An expression that sees `item`." },
      sort: {
        type: "string",
        description: "A dotted path, after `-` for descending. Null is last.",
      },
      limit: { type: "integer", minimum: 0, description: "How many to keep." },
    },
  },
  (args, checker) => {
    const given = checkItems(args.items, checker);
    const items = args.from === undefined ? given : flatten(given, args.from, checker.at("from"));
    const { item, most } = items;
    const where = checker
      .at("where")
      .also({ item })
      .condition(args.where ?? true);
    const order = args.sort && checkOrder(args.sort, items, checker.at("sort"));
    return {
      shape: listOf(item, lower(most, args.limit)),
      run(scope, context) {
        const all = items.render(scope);
        const wanted = all.filter((each) => where.render({ ...scope, item: each }));
        const picked = (order ? wanted.sort(order) : wanted).slice(0, args.limit);
        context.note(`${picked.length} of ${all.length}`);
        return picked;
      },
    };
  },
);

function flatten(items: Items, path: string, checker: Checker): Items {
  const field = checkField(path, items.item, checker);
  const { shape } = field;
  if (shape.kind !== "list" && shape.kind !== "any") {
    checker.place.complain(`"${path}" is ${describeShape(shape)}, but "from" needs a list`);
  }
  const each = shape.kind === "list" ? shape.most : undefined;
  return {
    item: shape.kind === "list" ? shape.item : ANY,
    most: items.most === undefined || each === undefined ? undefined : items.most * each,
    render: (scope) => items.render(scope).flatMap((item) => asList(field.of(item), `"${path}"`)),
  };
}

function checkOrder(sort: string, items: Items, checker: Checker): (a: Json, b: Json) => number {
  const direction = sort.startsWith("-") ? -1 : 1;
  const field = checkField(sort.replace(/^-/, ""), items.item, checker);
  return (first, second) => {
    const [a, b] = [field.of(first), field.of(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const numbers = typeof a === "number" && typeof b === "number";
    return direction * (numbers ? a - b : byText(asText(a), asText(b)));
  };
}
