/// <reference types="handlebars" />
import { own } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import {
  ANY,
  BOOLEAN,
  describeShape,
  either,
  fieldOf,
  type Fields,
  NULL,
  NUMBER,
  type Shape,
  TEXT,
} from "../core/shape.ts";
import { suggest } from "../core/text.ts";
import { HELPERS } from "./helpers.ts";
import { call, type Expression, literal, type Path, path, type Program } from "./syntax.ts";

/** `line` counts from 1 within the template. */
export type Complain = (message: string, line: number) => void;

export interface Typed {
  node: Expression;
  shape: Shape;
}

type Call = Pick<hbs.AST.BlockStatement, "params" | "loc"> & {
  path: Expression;
  hash?: hbs.AST.Hash;
};

/** What `#each` or `#with` brought into view. */
interface Frame {
  shape: Shape;
  /** Those of `as |item index|`. */
  names: Fields;
  loop: boolean;
}

const LOOP_FACTS: Fields = { index: NUMBER, key: ANY, first: BOOLEAN, last: BOOLEAN };
const LITERALS: Fields = { StringLiteral: TEXT, NumberLiteral: NUMBER, BooleanLiteral: BOOLEAN };

/**
 * Walks a parsed template once, to do two things: type each expression, and rewrite each name to
 * say exactly where it is found. That is how outer names stay visible inside a block, and why no
 * helper can shadow a step's id.
 */
export class TemplateChecker {
  /** The names from the scope that the template depends on. */
  readonly uses = new Set<string>();
  private readonly frames: Frame[] = [];
  private depth = 0;

  constructor(
    private readonly scope: Fields,
    private readonly complain: Complain,
  ) {}

  program(program: Program | undefined): void {
    for (const statement of program?.body ?? []) {
      if (statement.type === "MustacheStatement") {
        const mustache = statement as hbs.AST.MustacheStatement;
        Object.assign(mustache, call("$text", [this.mustache(mustache).node]), {
          type: mustache.type,
        });
      } else if (statement.type === "BlockStatement") {
        this.block(statement as hbs.AST.BlockStatement);
      } else if (!["ContentStatement", "CommentStatement"].includes(statement.type)) {
        this.wrong(statement, "partials and decorators are not supported. Write the text in place");
      }
    }
  }

  mustache(node: Call): Typed {
    return node.params.length > 0 || node.hash ? this.helper(node) : this.expression(node.path);
  }

  private block(block: hbs.AST.BlockStatement): void {
    const name = block.path.original;
    const [subject] = block.params;
    if (!["if", "unless", "each", "with"].includes(name) || !subject || block.params.length > 1) {
      this.wrong(block, `{{#${name}}} must be #if, #unless, #each or #with, with one value`);
      return;
    }
    if (this.depth >= LIMITS.nesting) {
      this.wrong(block, `blocks are nested more than ${LIMITS.nesting} deep. Flatten them`);
      return;
    }
    const { node, shape } = this.expression(subject);
    block.params = [node];
    this.depth += 1;
    if (name === "if" || name === "unless") {
      this.program(block.program);
    } else {
      const inner = name === "with" ? shape : this.itemOf(shape, block);
      const [item, index] = (block.program as Program | undefined)?.blockParams ?? [];
      const names = { ...(item && { [item]: inner }), ...(index && { [index]: ANY }) };
      this.frames.push({ shape: inner, names, loop: name === "each" });
      this.program(block.program);
      this.frames.pop();
    }
    this.program(block.inverse);
    this.depth -= 1;
  }

  private itemOf(shape: Shape, block: hbs.AST.Node): Shape {
    if (shape.kind === "list") return shape.item;
    if (shape.kind === "object") return shape.rest ?? either(Object.values(shape.fields));
    if (shape.kind === "any") return ANY;
    return this.wrong(block, `#each needs a list, but this is ${describeShape(shape)}`).shape;
  }

  private expression(node: Expression): Typed {
    if (node.type === "SubExpression") return this.helper(node as hbs.AST.SubExpression);
    if (node.type === "PathExpression") return this.path(node as Path);
    return { node, shape: LITERALS[node.type] ?? NULL };
  }

  private helper(node: Call): Typed {
    const name = String((node.path as Path).original);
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
    typed.forEach(({ shape }, index) => {
      const kinds = helper.takes?.[index] ?? helper.takes?.at(-1);
      if (!kinds || shape.kind === "any" || kinds.includes(shape.kind)) return;
      const found = describeShape(shape);
      this.wrong(node, `${name} cannot take ${found}. Write it as in ${helper.example}`);
    });
    const nodes = typed.map((argument) => argument.node);
    return { node: call(`$${name}`, nodes), shape: helper.gives(typed.map(({ shape }) => shape)) };
  }

  private path(node: Path): Typed {
    const { parts, depth } = node;
    const [head = "", ...tail] = parts;
    if (node.data) {
      if (head === "root") return this.fromScope(node, tail);
      const fact = this.frames.some(({ loop }) => loop) ? own(LOOP_FACTS, head) : undefined;
      if (fact) return { node, shape: fact };
      return this.wrong(node, `@${head} is not known here. #each gives @index, @first and @last`);
    }
    if (depth > 0 || /^(this\b|\.)/.test(node.original)) {
      const frame = this.frames[this.frames.length - 1 - depth];
      if (frame) return this.descend(node, node, frame.shape, parts);
      if (depth === this.frames.length) return this.fromScope(node, parts);
      return this.wrong(node, `${node.original} climbs out of the template. Take out a ../`);
    }
    const named = this.frames.findLast(({ names }) => own(names, head))?.names[head];
    return named ? this.descend(node, node, named, tail) : this.nearest(node, 0);
  }

  /** The innermost block's field of that name, else the next one's, else the scope's. */
  private nearest(node: Path, depth: number): Typed {
    const { parts } = node;
    const head = parts[0] ?? "";
    const frame = this.frames[this.frames.length - 1 - depth];
    if (!frame) return this.fromScope(node, parts);
    if (!fieldOf(frame.shape, head)) return this.nearest(node, depth + 1);

    const inner = this.descend(node, path(parts, depth), frame.shape, parts);
    if (frame.shape.kind === "object" && own(frame.shape.fields, head)) return inner;
    // Only the run can tell whether an item of unknown shape has the field.
    const quiet = new TemplateChecker(this.scope, () => undefined);
    quiet.frames.push(...this.frames);
    const outer = quiet.nearest(node, depth + 1);
    for (const name of quiet.uses) this.uses.add(name);
    const choice = [path([], depth), literal(head), inner.node, outer.node];
    return { node: call("$ifOwn", choice), shape: ANY };
  }

  private fromScope(node: Path, parts: string[]): Typed {
    const [head, ...tail] = parts;
    if (head === undefined) return this.wrong(node, `${node.original} needs a name after it`);
    const shape = own(this.scope, head);
    if (!shape) {
      const inner = this.frames.flatMap((frame) => fieldNames(frame.shape));
      const hint = suggest(head, [...inner, ...Object.keys(this.scope)]);
      return this.wrong(node, `"${head}" is not the id of an earlier step, or known here. ${hint}`);
    }
    this.uses.add(head);
    return this.descend(node, path(["root", ...parts], 0, true), shape, tail);
  }

  private descend(written: Path, node: Expression, start: Shape, names: string[]): Typed {
    let shape = start;
    for (const [index, name] of names.entries()) {
      const field = fieldOf(shape, name);
      if (!field) {
        const owner = written.parts.slice(0, index - names.length).join(".") || "this";
        const hint =
          shape.kind === "object"
            ? suggest(name, fieldNames(shape))
            : `It is ${describeShape(shape)}${shape.kind === "list" ? ": use #each" : ""}`;
        return this.wrong(written, `${written.original}: ${owner} has no field "${name}". ${hint}`);
      }
      shape = field;
    }
    return { node, shape };
  }

  private wrong(node: Pick<hbs.AST.Node, "loc">, message: string): Typed {
    this.complain(message, node.loc.start.line);
    return { node: literal(null), shape: ANY };
  }
}

function fieldNames(shape: Shape): string[] {
  return shape.kind === "object" ? Object.keys(shape.fields) : [];
}
