import { listOf } from "../core/shape.ts";
import { asText } from "../template/helpers.ts";
import { asMarked, checkField, checkItems, ITEMS, lower } from "./items.ts";
import { defineKind } from "./kind.ts";

export const unseen = defineKind(
  {
    title: "unseen",
    description:
      "Gives the items that this job has not committed before, without repeats. They are marked " +
      "as seen by the commit, and only by it.",
    type: "object",
    additionalProperties: false,
    required: ["items"],
    properties: {
      items: ITEMS,
      key: {
        type: "string",
        description:
          "A dotted path to what identifies an item. Where there is none, all of it does.",
      },
      max: { type: "integer", minimum: 1, description: "How many to take. The rest stay unseen." },
      scope: { type: "string", description: "Keeps these keys apart from the job's others." },
    },
  },
  (args, checker) => {
    const items = checkItems(args.items, checker);
    const field =
      args.key === undefined ? undefined : checkField(args.key, items.item, checker.at("key"));
    const space = checker.at("scope").text(args.scope ?? "");
    return {
      shape: listOf(asMarked(items.item), lower(items.most, args.max)),
      run(scope, context) {
        const prefix = `${space.render(scope)}\0`;
        const keyed = items
          .render(scope)
          .map((item) => ({ item, key: prefix + (asText(field?.of(item)) || asText(item)) }));
        const fresh = context.bookmarks.takeUnseen(keyed, args.max ?? Infinity);
        context.note(`${fresh.length} of ${keyed.length}`);
        return fresh;
      },
    };
  },
);
