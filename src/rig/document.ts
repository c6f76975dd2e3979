import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf } from "../core/errors.ts";
import { checkJson, type Json } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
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

/** What copying from a web page or a chat leaves in a line. */
const PASTED: [RegExp, string][] = [
  [/^```/, "a Markdown fence is not YAML. Remove this line and the one that closes it"],
  [/(^|[:-]) *\u00a0/, "this line has a no-break space where YAML needs a plain one. Retype it"],
];

/** A YAML or JSON file of the rig. Undefined, after a complaint, if it cannot be understood. */
export function readDocument(rigDir: string, file: string, problems: Problems): Parsed | undefined {
  const source = readSource(rigDir, file, problems);
  if (source === undefined) return undefined;
  const { complain } = Place.inText(problems, file);

  // A value that lacks its quotes is reported and then read as it was meant, so that the rest of
  // the file is checked in the same pass.
  let text = source;
  let { document, lineAt } = parse(text);
  for (let round = 0; round < MOST_REQUOTES; round++) {
    const trap = quoteFirstTrap(text, document);
    if (!trap) break;
    complain(trap.message, lineAt(trap.offset));
    text = trap.mended;
    ({ document, lineAt } = parse(text));
  }

  const [flaw] = [...document.errors, ...document.warnings];
  if (flaw) {
    const line = lineAt(openedAt(document, flaw));
    if (flaw.code === "RESOURCE_EXHAUSTION") {
      return complain(`this is nested more than ${LIMITS.nesting} levels deep. Flatten it`, line);
    }
    const written = source.split("\n")[line - 1] ?? "";
    const [, pasted] = PASTED.find(([sign]) => sign.test(written)) ?? [];
    if (pasted) return complain(pasted, line);
    const words = flaw.message.split(";")[0] ?? "";
    const advice = ADVICE[flaw.code] ?? "Check the indentation, brackets and quotes here";
    return complain(`not valid YAML: ${words}. ${advice}`, line);
  }
  try {
    for (const [key, offset] of repeatedKeys(document)) {
      complain(`"${key}" is given twice. Keep one`, lineAt(offset));
    }
    const value = document.toJS({ maxAliasCount: MOST_ALIASES }) as Json;
    checkJson(value);
    const locate = (path: KeyPath, textLine?: number): { file: string; line: number } => ({
      file,
      line: lineAt(offsetOf(document, text, path, textLine)),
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

/** A quote that is never closed is noticed far from where it was opened. */
function openedAt(document: Document, { code, pos: [noticed] }: YAMLError): number {
  let offset = noticed;
  if (code !== "MISSING_CHAR") return offset;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type?.startsWith("QUOTE") && range?.[1] === noticed) offset = range[0];
    },
  });
  return offset;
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

/** Where the deepest part of `path` that the file has begins. */
function offsetOf(document: Document, text: string, path: KeyPath, textLine?: number): number {
  let node: unknown = document.contents;
  let marker: unknown = node;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === key) : undefined;
    const item: unknown = isSeq(node) ? node.items[Number(key)] : undefined;
    if (!pair && !item) break;
    marker = pair ? pair.key : item;
    node = pair ? pair.value : item;
  }
  if (textLine !== undefined && isScalar(node)) return offsetInText(node, text, textLine);
  return isNode(marker) ? (marker.range?.[0] ?? 0) : 0;
}

/** Folding and escapes move a text's line ends, but its tags keep their order. */
function offsetInText({ value, range }: Scalar, text: string, textLine: number): number {
  const [start = 0, end = 0] = range ?? [];
  const above = String(value)
    .split("\n")
    .slice(0, textLine - 1);
  const tagsAbove = above.join("\n").split("{{").length - 1;
  const tags = [...text.slice(start, end).matchAll(/\{\{/g)];
  return start + (tags[tagsAbove]?.index ?? 0);
}
