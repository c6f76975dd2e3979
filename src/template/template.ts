import Handlebars from "handlebars";
import { messageOf } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { memoised } from "../core/memo.ts";
import { ANY, type Fields, type Shape, TEXT } from "../core/shape.ts";
import { clip } from "../core/text.ts";
import { type Complain, TemplateChecker } from "./checker.ts";
import type { Scope } from "./helpers.ts";

export interface Template<Result = string> {
  shape: Shape;
  /** The names from the scope that the result depends on. */
  uses: ReadonlySet<string>;
  render(scope: Scope): Result;
}

export function constant<Result>(value: Result, shape: Shape): Template<Result> {
  return { shape, uses: new Set(), render: () => value };
}

export function textTemplate(source: string, scope: Fields, complain: Complain): Template {
  const program = source.includes("{{") ? parse(source, complain) : undefined;
  if (!program) return constant(source, TEXT);
  const checker = new TemplateChecker(scope, complain);
  const render = checker.program(program);
  return {
    shape: TEXT,
    uses: checker.uses,
    render: (values) => render({ scope: values, passes: [] }),
  };
}

/** Exactly one `{{…}}` gives the value itself. Anything else gives text. */
export function valueTemplate(source: string, scope: Fields, complain: Complain): Template<Json> {
  if (!source.includes("{{")) return constant(source, TEXT);
  const program = parse(source, complain);
  if (!program) return constant(null, ANY);
  const [only, ...others] = program.body.filter((statement) => !isBlank(statement));
  if (only?.type !== "MustacheStatement" || others.length > 0) {
    return textTemplate(source, scope, complain);
  }
  const checker = new TemplateChecker(scope, complain);
  const { shape, evaluate } = checker.mustache(only as hbs.AST.MustacheStatement);
  // Blanks around a list are YAML's doing, but those around text are part of that text.
  const padded = program.body.length > 1 ? textTemplate(source, scope, () => undefined) : undefined;
  return {
    shape,
    uses: checker.uses,
    render(values) {
      const value = (evaluate({ scope: values, passes: [] }) ?? null) as Json;
      return padded && typeof value === "string" ? padded.render(values) : value;
    },
  };
}

/** What `if` takes: `verdict.approved` or `(gt score.value 7)`, with or without braces. */
export function expression(source: string, scope: Fields, complain: Complain): Template<Json> {
  const bare = source.trim().replace(/^\{\{([^]*)\}\}$/, "$1");
  if (/[=<>!&|{}]/.test(bare.replace(/"[^"]*"|'[^']*'/g, ""))) {
    complain(`"${source}" is not an expression. Use helpers, as in (gt score.value 7)`, 1);
    return constant(null, ANY);
  }
  return valueTemplate(`{{${bare}}}`, scope, complain);
}

/** {{(day -1)}} can only mean {{day -1}}, but Handlebars refuses it. */
const BRACKETED = /(?<!\\)(\{\{~?\s*)\(((?:"[^"]*"|'[^']*'|[^{}"'])*)\)(\s*~?\}\})/g;

const syntaxOf = memoised((source) => Handlebars.parse(source.replace(BRACKETED, "$1$2$3")));

function parse(source: string, complain: Complain): hbs.AST.Program | undefined {
  if (isFarTooDeep(source)) {
    complain(`blocks are nested more than ${LIMITS.nesting} deep. Flatten them`, 1);
    return undefined;
  }
  try {
    return syntaxOf(source);
  } catch (error) {
    const words = messageOf(error);
    const line = Number(/ on line (\d+)| - (\d+):\d+$/.exec(words)?.slice(1).find(Boolean) ?? 1);
    const near = clip(source.split("\n")[line - 1]?.trim() ?? "", 60);
    const message = /^(Parse|Lexical) error/.test(words)
      ? `the template breaks off${near && ` near "${near}"`}. Close each {{…}} and each block, ` +
        'write "}} }" for "}}}", and \\{{ for a literal {{'
      : `${words.replace(/ - \d+:\d+$/, "")}. Close each block with its own name`;
    complain(message, line);
    return undefined;
  }
}

/** The parser's time grows with the square of the depth. The checker holds the exact limit. */
function isFarTooDeep(source: string): boolean {
  let depth = 0;
  for (const [, sign] of source.matchAll(/(?<!\\)\{\{~?([#/])/g)) {
    depth += sign === "#" ? 1 : -1;
    if (depth > 4 * LIMITS.nesting) return true;
  }
  return false;
}

function isBlank(statement: hbs.AST.Statement): boolean {
  return (
    statement.type === "ContentStatement" && !(statement as hbs.AST.ContentStatement).value.trim()
  );
}
