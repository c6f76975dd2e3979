import { type Document, isMap, isNode, isScalar, isSeq, LineCounter } from "yaml";
import { type Node, parseDocument, visit } from "yaml";
import { messageOf } from "../core/errors.ts";
import { checkJson, type Json } from "../core/json.ts";
import { type KeyPath, Place, type Problems } from "./problems.ts";
import { quoteFirstTrap } from "./quoting.ts";
import { readSource } from "./source.ts";

export interface Parsed<Value = Json> {
  value: Value;
  place: Place;
}

const OPTIONS = {
  // A %YAML 1.1 header must not turn 8:30 into 510.
  schema: "core",
  merge: true,
  prettyErrors: false,
  logLevel: "error",
  // The library's own check takes quadratic time.
  uniqueKeys: false,
} as const;

const MOST_REQUOTES = 20;
const MOST_ALIASES = 10_000;

const ADVICE: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces",
  MULTIPLE_DOCS: "Keep one document in a file",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and quote a text that holds ": "',
};

/** A YAML or JSON file of the rig. Undefined, after a complaint, if it cannot be understood. */
export function readDocument(rigDir: string, file: string, problems: Problems): Parsed | undefined {
  const source = readSource(rigDir, file, problems);
  if (source === undefined) return undefined;
  const { complain } = Place.inText(problems, file);

  // A value that lacks its quotes is reported and then read as it was meant, so that the rest of
  // the file is checked in the same pass.
  let { document, lineAt } = parse(source);
  for (let text = source, round = 0; round < MOST_REQUOTES; round++) {
    const trap = quoteFirstTrap(text, document);
    if (!trap) break;
    complain(trap.message, lineAt(trap.offset));
    text = trap.mended;
    ({ document, lineAt } = parse(text));
  }

  const [flaw] = [...document.errors, ...document.warnings];
  if (flaw) {
    const words = flaw.message.split(";")[0] ?? "";
    const advice = ADVICE[flaw.code] ?? "Check the indentation, brackets and quotes here";
    return complain(`not valid YAML: ${words}. ${advice}`, lineAt(flaw.pos[0]));
  }
  try {
    for (const [key, offset] of repeatedKeys(document)) {
      complain(`"${key}" is given twice. Keep one`, lineAt(offset));
    }
    const value = document.toJS({ maxAliasCount: MOST_ALIASES }) as Json;
    checkJson(value);
    const locate = (path: KeyPath, textLine?: number): { file: string; line: number } => ({
      file,
      line: lineOf(document, lineAt, path, textLine),
    });
    return { value, place: new Place(problems, locate) };
  } catch (error) {
    return complain(`this cannot be read as plain data: ${messageOf(error)}. Simplify it`);
  }
}

type LineAt = (offset: number) => number;

function parse(text: string): { document: Document; lineAt: LineAt } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { ...OPTIONS, lineCounter });
  return { document, lineAt: (offset) => Math.max(lineCounter.linePos(offset).line, 1) };
}

function repeatedKeys(document: Document): [string, number][] {
  const repeats: [string, number][] = [];
  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) repeats.push([String(key.value), key.range?.[0] ?? 0]);
        seen.add(key.value);
      }
    },
  });
  return repeats;
}

/** The line of the deepest part of `path` that the file has. */
function lineOf(document: Document, lineAt: LineAt, path: KeyPath, textLine?: number): number {
  let node: unknown = document.contents;
  let marker: unknown = node;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === key) : undefined;
    const item: unknown = isSeq(node) ? node.items[Number(key)] : undefined;
    if (!pair && !item) break;
    marker = pair ? pair.key : item;
    node = pair ? pair.value : item;
  }
  const start = (of: Node): number => lineAt(of.range?.[0] ?? 0);
  if (textLine !== undefined && isScalar(node)) {
    return start(node) + (node.type?.startsWith("BLOCK") ? textLine : 0);
  }
  return isNode(marker) ? start(marker) : 1;
}
