import { type Document, isAlias, isCollection, isMap, isNode, isPair, visit } from "yaml";

export interface Trap {
  offset: number;
  message: string;
  /** The whole text, with that one value in quotes. */
  mended: string;
}

/**
 * Finds the first value that YAML misreads for want of quotes: a cron line or a glob that starts
 * with `*` (an alias), `!` (a tag) or `@`, or a template that starts with `{{` (a map).
 */
export function quoteFirstTrap(text: string, document: Document): Trap | undefined {
  const suspects = [...document.errors, ...document.warnings].map(({ pos }) => pos[0]);
  const flows: [number, number][] = [];
  const anchors = new Set<string>();
  if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return undefined;
  visit(document, (_, node) => {
    if (!isNode(node) || !node.range) return;
    const [start, end] = node.range;
    if (node.anchor) anchors.add(node.anchor);
    const template = isMap(node) && isPair(node.items[0]) && text.startsWith("{{", start);
    if (template || (isAlias(node) && !anchors.has(node.source))) suspects.push(start);
    else if (isCollection(node) && node.flow) flows.push([start, end]);
  });

  const offset = suspects.filter((at) => startsValue(text, at)).sort((a, b) => a - b)[0];
  if (offset === undefined) return undefined;
  const inFlow = flows.some(([start, end]) => start < offset && offset < end);
  const extent = inFlow ? /^(?:\{\{.*?\}\}|[^,\]}\n])+/ : /^.+?(?= #|$)/m;
  const value = extent.exec(text.slice(offset))?.[0].trimEnd() ?? "";
  // Quotes alone would only lead to a second complaint.
  const negated = value.startsWith("!") && /[-[,]\s*$/.test(text.slice(0, offset).slice(-80));
  const quoted = JSON.stringify(negated ? value.slice(1) : value);
  const advice = negated ? "Patterns cannot be negated. Quote it, under deny" : "Quote it";
  const start = value.startsWith("{{") ? "{{" : value.charAt(0);
  return {
    offset,
    message: `YAML misreads a value that starts with ${start}. ${advice}: ${quoted}`,
    mended: text.slice(0, offset) + quoted + text.slice(offset + value.length),
  };
}

function startsValue(text: string, offset: number): boolean {
  const before = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
  return /^([*!@%`]|\{\{)/.test(text.slice(offset, offset + 2)) && /([:-] |[[,]) *$/.test(before);
}
