/// <reference types="handlebars" />
import { Fault } from "../core/errors.ts";
import { isObject, own } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import {
  ANY,
  describeShape,
  either,
  type Fields,
  NULL,
  type Shape,
  shapeOfValue,
} from "../core/shape.ts";
import { formatBytes, suggest } from "../core/text.ts";
import { asText, HELPERS, isTrue, refuse } from "./helpers.ts";
import {
  type Complain,
  type Frame,
  Names,
  type Pass,
  type Typed,
  UNKNOWN,
  type View,
} from "./names.ts";

export type { Complain };

type Render = (view: View) => string;
type Block = hbs.AST.BlockStatement;
type Call = Pick<Block, "params" | "loc"> & { path: hbs.AST.Expression; hash?: hbs.AST.Hash };

const NOTHING: Render = () => "";

/**
 * Walks a parsed template once, types each expression, and gives back a function that renders it.
 * Handlebars only parses. Its own runtime adds up neighbouring numbers, lets helpers shadow names,
 * and miscounts `../` when an item equals its parent.
 */
export class TemplateChecker {
  /** The names from the scope that the template depends on. */
  readonly uses = new Set<string>();
  private readonly frames: Frame[] = [];
  private readonly names: Names;
  private depth = 0;

  constructor(
    scope: Fields,
    private readonly complain: Complain,
  ) {
    this.names = new Names(scope, this.frames, this.uses, complain);
  }

  program(program: hbs.AST.Program | undefined): Render {
    const parts = (program?.body ?? []).map((statement) => this.statement(statement));
    return (view) => joined(parts, (part) => part(view));
  }

  mustache(node: Call): Typed {
    return node.params.length > 0 || node.hash ? this.helper(node) : this.expression(node.path);
  }

  private statement(node: hbs.AST.Statement): Render {
    switch (node.type) {
      case "ContentStatement":
        return () => (node as hbs.AST.ContentStatement).value;
      case "CommentStatement":
        return NOTHING;
      case "MustacheStatement": {
        const { evaluate } = this.mustache(node as hbs.AST.MustacheStatement);
        return (view) => asText(evaluate(view));
      }
      case "BlockStatement":
        return this.block(node as Block);
      default:
        this.wrong(node, "partials and decorators are not supported. Write the text in place");
        return NOTHING;
    }
  }

  private block(block: Block): Render {
    const name = block.path.original;
    const { params, hash }: Call = block;
    const [subject] = params;
    if (!["if", "unless", "each", "with"].includes(name) || !subject || params.length > 1 || hash) {
      this.wrong(block, `{{#${name}}} must be #if, #unless, #each or #with, with one value`);
      return NOTHING;
    }
    if (this.depth >= LIMITS.nesting) {
      this.wrong(block, `blocks are nested more than ${LIMITS.nesting} deep. Flatten them`);
      return NOTHING;
    }
    const typed = this.expression(subject);
    this.depth += 1;
    const isTest = name === "if" || name === "unless";
    const render = isTest ? this.choice(block, typed, name === "if") : this.visit(block, typed);
    this.depth -= 1;
    return render;
  }

  /** `#if` and `#unless`. */
  private choice(block: Block, { evaluate }: Typed, wanted: boolean): Render {
    const body = this.program(block.program);
    const otherwise = this.program(block.inverse);
    return (view) => (isTrue(evaluate(view)) === wanted ? body(view) : otherwise(view));
  }

  /** `#each` and `#with`. */
  private visit(block: Block, { shape, evaluate }: Typed): Render {
    const loop = block.path.original === "each";
    const aliases = (block.program as hbs.AST.Program | undefined)?.blockParams ?? [];
    this.frames.push({ shape: loop ? this.itemOf(shape, block) : shape, aliases, loop });
    const body = this.program(block.program);
    this.frames.pop();
    const otherwise = this.program(block.inverse);
    return (view) => {
      const passes = passesOver(evaluate(view), loop);
      if (passes.length === 0) return otherwise(view);
      return joined(passes, (pass) => body({ ...view, passes: [...view.passes, pass] }));
    };
  }

  private itemOf(shape: Shape, block: Block): Shape {
    if (shape.kind === "list") return shape.item;
    if (shape.kind === "object") return shape.rest ?? either(Object.values(shape.fields));
    if (shape.kind === "any") return ANY;
    return this.wrong(block, `#each needs a list, but this is ${describeShape(shape)}`).shape;
  }

  private expression(node: hbs.AST.Expression): Typed {
    if (node.type === "SubExpression") return this.helper(node as hbs.AST.SubExpression);
    if (node.type === "PathExpression") return this.names.find(node as hbs.AST.PathExpression);
    const { value = null } = node as { value?: string | number | boolean | null };
    return { shape: value === null ? NULL : shapeOfValue(value), evaluate: () => value };
  }

  private helper(node: Call): Typed {
    const name = String((node.path as { original?: unknown }).original);
    const helper = own(HELPERS, name);
    if (!helper) {
      const hint = suggest(name, Object.keys(HELPERS));
      return this.wrong(node, `"${name}" is not a helper, as in (gt score.value 7). ${hint}`);
    }
    const { params } = node;
    if (node.hash || params.length < helper.arity[0] || params.length > helper.arity[1]) {
      return this.wrong(node, `wrong arguments for ${name}. Write it as in ${helper.example}`);
    }
    if (name === "day") this.uses.add("date");
    const typed = params.map((param) => this.expression(param));
    const shapes = typed.map(({ shape }) => shape);
    const misfit = shapes.find(({ kind }, index) => {
      const kinds = helper.takes?.[index] ?? helper.takes?.at(-1);
      return kinds && kind !== "any" && !kinds.includes(kind);
    });
    if (misfit) {
      const found = describeShape(misfit);
      return this.wrong(node, `${name} cannot take ${found}. Write it as in ${helper.example}`);
    }
    if (
      helper.alike &&
      new Set(shapes.map(({ kind }) => kind).filter((kind) => kind !== "any")).size > 1
    ) {
      return this.wrong(
        node,
        `${name} cannot compare a number with text. Write it as in ${helper.example}`,
      );
    }
    const valuesIn = (view: View): unknown[] => typed.map(({ evaluate }) => evaluate(view));
    return {
      shape: helper.gives(shapes),
      evaluate: (view) => helper.call(valuesIn(view), view.scope),
    };
  }

  private wrong(node: Pick<hbs.AST.Node, "loc">, message: string): Typed {
    this.complain(message, node.loc.start.line);
    return UNKNOWN;
  }
}

function passesOver(value: unknown, loop: boolean): Pass[] {
  if (!isTrue(value)) return [];
  if (!loop) return [{ item: value }];
  if (typeof value !== "object") refuse("#each", "a list", value);
  const entries = isObject(value) ? Object.entries(value) : [...(value as unknown[]).entries()];
  const lastIndex = entries.length - 1;
  return entries.map(([key, item], index) => ({
    item,
    key,
    index,
    first: index === 0,
    last: index === lastIndex,
  }));
}

/** Loops multiply their text, so this stops at the limit instead of measuring afterwards. */
function joined<Item>(items: Item[], render: (item: Item) => string): string {
  let length = 0;
  const texts = items.map((item) => {
    const text = render(item);
    length += text.length;
    if (length <= LIMITS.stateBytes) return text;
    throw new Fault(`the template gives over ${formatBytes(LIMITS.stateBytes)}. Give it less`);
  });
  return texts.join("");
}
