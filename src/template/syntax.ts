/// <reference types="handlebars" />
// Builders for the few nodes of Handlebars' syntax tree that the checker writes.

export type Program = hbs.AST.Program;
export type Expression = hbs.AST.Expression;
export type Path = hbs.AST.PathExpression;

const loc = { source: "", start: { line: 1, column: 0 }, end: { line: 1, column: 0 } };

/** A path that is looked up only as data, `depth` blocks up. */
export function path(parts: string[], depth: number, data = false): Path {
  const original = data ? `@${parts.join(".")}` : `./${parts.join(".")}`;
  return { type: "PathExpression", data, depth, parts, original, loc };
}

export function call(helper: string, params: Expression[]): Expression {
  const name: Path = { ...path([helper], 0), original: helper };
  return { type: "SubExpression", path: name, params, loc } as Expression;
}

export function literal(value: string | null): Expression {
  const type = value === null ? "NullLiteral" : "StringLiteral";
  return { type, value, original: value, loc } as Expression;
}

/** A template that is the one expression. */
export function programOf(expression: Expression): Program {
  const body = [{ ...expression, type: "MustacheStatement" }];
  return { type: "Program", body, blockParams: [], loc };
}
