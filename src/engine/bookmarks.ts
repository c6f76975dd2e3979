import { isObject, type Json } from "../core/json.ts";
import type { Bookmarks } from "../steps/context.ts";
import { markOf } from "../store/marks.ts";
import type { Attempt } from "./attempt.ts";
import type { Draft } from "./draft.ts";

/** An object carries its marks, so that a module's `{ ...item }` still stands for it. */
const MARKS = Symbol("marks");

export function bookmarksOf({ view, marked }: Attempt, draft: Draft): Bookmarks {
  function unmark(item: Json): void {
    const marks = marked.get(item) ?? (item as { [MARKS]?: string[] } | null)?.[MARKS];
    for (const mark of marks ?? []) draft.marks.delete(mark);
    // One `each` may work on the results of another, which wrap the items.
    if (!marks && isObject(item) && item.item !== undefined) unmark(item.item);
  }

  return {
    takeUnseen(candidates, max) {
      const marks = candidates.map(({ key }) => markOf(key));
      const unseen = view.unseen(marks);
      const taken: Json[] = [];
      for (const [index, { item }] of candidates.entries()) {
        const mark = marks[index] ?? "";
        if (taken.length === max) break;
        if (!unseen.has(mark) || draft.hasMark(mark)) continue;
        draft.marks.set(mark, draft);
        marked.set(item, [...(marked.get(item) ?? []), mark]);
        if (isObject(item)) Reflect.set(item, MARKS, marked.get(item));
        taken.push(item);
      }
      return taken;
    },
    unmark,
    cursor: (name) => draft.cursorOf(name) ?? view.cursor(name),
    moveCursor: (name, cursor) => void draft.cursors.set(name, cursor),
  };
}
