// The types for `process:` modules. Each step's arguments come from its format.
import { format } from "prettier";
import { KINDS } from "../../src/steps/kinds.ts";

/** As much of JSON Schema as the steps' formats use. */
interface Rule {
  type?: string | string[];
  enum?: unknown[];
  description?: string;
  required?: string[];
  properties?: Record<string, Rule>;
  additionalProperties?: Rule | boolean;
  items?: Rule;
}

/** What no format says: a kind's result, and the keys that a module gives as live values. */
interface Signature {
  generics?: string;
  keys?: Record<string, string>;
  result: string;
}

const ITEMS = "readonly Of[] | null";

const SIGNATURES: Record<string, Signature> = {
  read: { generics: "const Args extends ReadArgs", result: "Read<Args>" },
  fetch: { result: "Fetched" },
  tail: { result: "{ text: string; behind: number }" },
  claim: { result: "Issue | null" },
  exec: { result: "{ result: any; files: string[]; patch: object | null; transcript: string }" },
  publish: { result: "null" },
  judge: { result: "{ approved: boolean; reason: string }" },
  pick: { generics: "Of", keys: { items: ITEMS }, result: "any[]" },
  unseen: { generics: "Of", keys: { items: ITEMS }, result: "Of[]" },
  each: {
    generics: "Of",
    keys: { items: ITEMS, steps: "(step: Step & { item: Of }) => unknown" },
    result: "(Results & { item: Of; ok: boolean; error: string | null })[]",
  },
  repeat: {
    keys: { steps: "(step: Step & { previous: Results | null }) => unknown" },
    result: "Results",
  },
  write: { result: "null" },
  append: { result: "null" },
  send: { result: "null" },
  approve: { result: "null" },
  done: { result: "never" },
  skip: { result: "never" },
  fail: { result: "never" },
};

const PREAMBLE = `
/** The default export of a job's \`process\` module. */
export type Process = (step: Step) => Promise<void>;

/** The results of a body's steps, by id. */
export type Results = Record<string, any>;

/** More names for a step's prompt, persona or expression to see. */
export type Names = Record<string, unknown>;

export interface StateFile { path: string; text: string; json: any }

export type Read<Args> = Args extends { glob: string } ? StateFile[]
  : "optional" extends keyof Args ? StateFile | null : StateFile;

export interface FeedItem {
  id: string; title: string; link: string; summary: string; published: string | null;
}

export interface Issue {
  number: number; title: string; body: string; author: string; labels: string[]; url: string;
}

export interface Fetched {
  ok: boolean; status: number | null; error: string | null;
  text: string | null; json: any; items: FeedItem[] | null;
}
`;

const SCOPE = `job: string; run: string; date: string; time: string; slot: string;
  vars: Record<string, any>; variant: string | null;`;

export function moduleTypes(): Promise<string> {
  const kinds = Object.entries(KINDS).map(([name, kind]) => declare(name, kind.format as Rule));
  const methods = kinds.map((kind) => kind.methods).join("\n");
  const step = `export interface Step {\n${SCOPE}\n${methods}}`;
  const text = [PREAMBLE, step, ...kinds.map((kind) => kind.args)].join("\n\n");
  return format(text, { parser: "typescript", printWidth: 100 });
}

function declare(name: string, rule: Rule): { args: string; methods: string } {
  const { generics, keys, result = "any" } = SIGNATURES[name] ?? {};
  const alias = `${name.charAt(0).toUpperCase()}${name.slice(1)}Args`;
  const type = generics === "Of" ? `${alias}<Of>` : alias;
  // Naming the alias as well keeps a misspelt key an error where the arguments are inferred.
  const given = generics?.includes("Args")
    ? `Args & Record<Exclude<keyof Args, keyof ${alias}>, never>`
    : type;
  const start = `${comment(rule)}${name}${generics ? `<${generics}>` : ""}`;
  const end = `: Promise<${result}>;\n`;
  const optional = name === "approve" ? "?" : "";
  return {
    args: `export type ${type} = ${typeOf(rule, keys)};`,
    methods:
      `${start}(args${optional}: ${given})${end}` +
      `${start}(id: string, args: ${given}, names?: Names)${end}`,
  };
}

function typeOf(rule: Rule, keys: Record<string, string> = {}): string {
  if (rule.enum) return rule.enum.map((value) => JSON.stringify(value)).join(" | ");
  const types = [rule.type ?? "unknown"].flat().map((type) => {
    if (type === "object") return objectOf(rule, keys);
    if (type === "array") return `readonly (${typeOf(rule.items ?? {})})[]`;
    return type === "integer" ? "number" : type;
  });
  return types.join(" | ");
}

function objectOf(rule: Rule, keys: Record<string, string>): string {
  const { properties, required = [], additionalProperties: rest } = rule;
  if (!properties) return typeof rest === "object" ? `Record<string, ${typeOf(rest)}>` : "object";
  const members = Object.entries(properties).map(([key, part]) => {
    const mark = required.includes(key) ? "" : "?";
    return `${comment(part)}${JSON.stringify(key)}${mark}: ${keys[key] ?? typeOf(part)};`;
  });
  return `{\n${members.join("\n")}\n}`;
}

function comment({ description }: Rule): string {
  return description ? `/** ${description.replaceAll("*/", "*\\/")} */\n` : "";
}
