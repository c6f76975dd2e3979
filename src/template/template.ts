import Handlebars from "handlebars";
import { messageOf } from "../core/errors.ts";
import { isObject, type Json } from "../core/json.ts";
import { ANY, type Fields, type Shape, TEXT } from "../core/shape.ts";
import { clip } from "../core/text.ts";
import { type Complain, TemplateChecker } from "./checker.ts";
import { asText, HELPERS, type Scope } from "./helpers.ts";
import { call, type Program, programOf } from "./syntax.ts";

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
  checker.program(program);
  const render = compile(program);
  return { shape: TEXT, uses: checker.uses, render: (values) => render(values, RUNTIME) };
}

/** Exactly one `{{…}}` gives the value itself. Anything else gives text. */
export function valueTemplate(source: string, scope: Fields, complain: Complain): Template<Json> {
  if (!source.includes("{{")) return constant(source, TEXT);
  const program = parse(source.trim(), complain);
  if (!program) return constant(null, ANY);
  const [only, ...others] = program.body;
  if (only?.type !== "MustacheStatement" || others.length > 0) {
    return textTemplate(source, scope, complain);
  }
  const checker = new TemplateChecker(scope, complain);
  const { node, shape } = checker.mustache(only as hbs.AST.MustacheStatement);
  const render = compile(programOf(call("$keep", [node])));
  return {
    shape,
    uses: checker.uses,
    render(values) {
      const kept: Kept = { value: null };
      render(values, { ...RUNTIME, data: { kept } });
      return kept.value;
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

function parse(source: string, complain: Complain): Program | undefined {
  try {
    // {{(day -1)}} can only mean {{day -1}}, but Handlebars refuses it.
    const plain = source.replace(/(?<!\\)\{\{\s*\(([^{}]*)\)\s*\}\}/g, "{{$1}}");
    // Handlebars trims around blocks when it compiles, so this must not do it too.
    return Handlebars.parseWithoutProcessing(plain);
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

interface Kept {
  value: Json;
}
interface HelperOptions {
  data: { root: Scope; kept: Kept };
}

const engine = Handlebars.create();
const RUNTIME = { allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false };

// Every name begins with $, which no step's id can, so none is ever mistaken for the other.
engine.registerHelper({
  $text: (value: unknown) => asText(value),
  $keep(value: Json | undefined, { data }: HelperOptions) {
    data.kept.value = value ?? null;
    return "";
  },
  $ifOwn: (item: unknown, name: string, inner: unknown, outer: unknown) =>
    isObject(item) && Object.hasOwn(item, name) ? inner : outer,
});
for (const [name, helper] of Object.entries(HELPERS)) {
  engine.registerHelper(`$${name}`, (...values: unknown[]) => {
    const { data } = values.pop() as HelperOptions;
    return helper.call(values, data.root);
  });
}

/** Lazy: nothing is compiled until the first render. */
function compile(program: Program): Handlebars.TemplateDelegate {
  return engine.compile(program, { noEscape: true });
}
