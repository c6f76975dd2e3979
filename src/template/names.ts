/// <reference types="handlebars" />
import { isObject, own } from "../core/json.ts";
import {
  ANY,
  BOOLEAN,
  describeShape,
  fieldOf,
  type Fields,
  NUMBER,
  type Shape,
} from "../core/shape.ts";
import { suggest } from "../core/text.ts";
import type { Scope } from "./helpers.ts";

/** `line` counts from 1 within the template. */
export type Complain = (message: string, line: number) => void;

/** What an open `#each` or `#with` will bring into view. */
export interface Frame {
  shape: Shape;
  /** The names in `as |item key|`. */
  aliases: string[];
  loop: boolean;
}

/** What it does bring into view, on one pass. */
export interface Pass {
  item: unknown;
  key?: string | number;
  index?: number;
  first?: boolean;
  last?: boolean;
}

/** All that an expression can see. There is one pass for each frame, outermost first. */
export interface View {
  scope: Scope;
  passes: Pass[];
}

export interface Typed {
  shape: Shape;
  evaluate: (view: View) => unknown;
}

/** Stands in for what is wrong, so that one mistake draws one complaint. */
export const UNKNOWN: Typed = { shape: ANY, evaluate: () => null };

const LOOP_FACTS: Fields = { index: NUMBER, key: ANY, first: BOOLEAN, last: BOOLEAN };

type Path = hbs.AST.PathExpression;

/** Finds what each name in a template stands for. */
export class Names {
  constructor(
    private readonly scope: Fields,
    private readonly frames: Frame[],
    private readonly uses: Set<string>,
    private readonly complain: Complain,
  ) {}

  find(path: Path): Typed {
    const { parts, depth } = path;
    const [head = "", ...tail] = parts;
    if (path.data) return head === "root" ? this.inScope(path, tail) : this.loopFact(path, head);

    const innermost = this.frames.length - 1;
    if (/^(this([./]|$)|\.)/.test(path.original)) {
      if (depth <= innermost) return this.descend(path, this.itemAt(innermost - depth), parts);
      if (depth === innermost + 1) return this.inScope(path, parts);
      return this.wrong(path, `${path.original} climbs out of the template. Take out a ../`);
    }
    const level = this.frames.findLastIndex(({ aliases }) => aliases.includes(head));
    if (level < 0) return this.nearest(path, innermost);
    const isItem = this.frames[level]?.aliases[0] === head;
    return this.descend(path, isItem ? this.itemAt(level) : fact(level, "key", ANY), tail);
  }

  /** The field of that name in this level's item, else in the next one out, else in the scope. */
  private nearest(path: Path, level: number): Typed {
    if (level < 0) return this.inScope(path, path.parts);
    const head = path.parts[0] ?? "";
    const item = this.itemAt(level);
    const { shape } = item;
    if (!fieldOf(shape, head)) return this.nearest(path, level - 1);

    const inner = this.descend(path, item, path.parts);
    if (shape.kind === "list" || fieldNames(shape).includes(head)) return inner;
    // Only the run can tell whether an item of unknown shape has the field.
    const quiet = new Names(this.scope, this.frames, this.uses, () => undefined);
    const outer = quiet.nearest(path, level - 1);
    return {
      shape: ANY,
      evaluate(view) {
        const value = item.evaluate(view);
        return (isObject(value) && Object.hasOwn(value, head) ? inner : outer).evaluate(view);
      },
    };
  }

  private inScope(path: Path, [head, ...tail]: string[]): Typed {
    if (head === undefined) return this.wrong(path, `${path.original} needs a name after it`);
    const shape = own(this.scope, head);
    if (!shape) {
      const inner = this.frames.flatMap((frame) => [...frame.aliases, ...fieldNames(frame.shape)]);
      const hint = suggest(head, [...inner, ...Object.keys(this.scope)]);
      return this.wrong(path, `"${head}" is not the id of an earlier step, or known here. ${hint}`);
    }
    this.uses.add(head);
    return this.descend(path, { shape, evaluate: ({ scope }) => own(scope, head) }, tail);
  }

  private loopFact(path: Path, name: string): Typed {
    const loops = this.frames.flatMap(({ loop }, level) => (loop ? [level] : []));
    const level = loops.at(-1 - path.depth);
    const shape = own(LOOP_FACTS, name);
    if (level === undefined || !shape) {
      const known = "#each gives @index, @key, @first and @last";
      return this.wrong(path, `${path.original} is not known here. ${known}`);
    }
    return this.descend(path, fact(level, name as keyof Pass, shape), path.parts.slice(1));
  }

  private itemAt(level: number): Typed {
    return fact(level, "item", this.frames[level]?.shape ?? ANY);
  }

  private descend(path: Path, start: Typed, names: string[]): Typed {
    let { shape } = start;
    for (const [index, name] of names.entries()) {
      const field = fieldOf(shape, name);
      if (!field) {
        const owner = path.parts.slice(0, index - names.length).join(".") || "this";
        const hint =
          shape.kind === "object"
            ? suggest(name, fieldNames(shape))
            : `It is ${describeShape(shape)}${shape.kind === "list" ? ": use #each" : ""}`;
        return this.wrong(path, `${path.original}: ${owner} has no field "${name}". ${hint}`);
      }
      shape = field;
    }
    return { shape, evaluate: (view) => names.reduce(valueAt, start.evaluate(view)) };
  }

  private wrong(path: Path, message: string): Typed {
    this.complain(message, path.loc.start.line);
    return UNKNOWN;
  }
}

function fact(level: number, name: keyof Pass, shape: Shape): Typed {
  return { shape, evaluate: ({ passes }) => passes[level]?.[name] };
}

function valueAt(value: unknown, name: string): unknown {
  return value === null || value === undefined ? null : own(value as Scope, name);
}

function fieldNames(shape: Shape): string[] {
  return shape.kind === "object" ? Object.keys(shape.fields) : [];
}
