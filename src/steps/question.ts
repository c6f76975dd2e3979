// What `ask` and `judge` have in common.
import { TEXT } from "../core/shape.ts";
import { checkNamed } from "../rig/named.ts";
import type { Scope } from "../template/helpers.ts";
import { constant, type Template } from "../template/template.ts";
import type { Request } from "./context.ts";
import { type ArgsOf, type Checker, oneOf } from "./kind.ts";

export const QUESTION_KEYS = {
  prompt: { type: "string", description: "A name in prompts/." },
  text: { type: "string", description: "The prompt itself, in place of `prompt`." },
  persona: { type: "string", description: "A name in personas/: the system prompt." },
  model: { type: "string", description: "A name under `models` in rig.yaml." },
  max_tokens: {
    type: "integer",
    minimum: 1,
    default: 8192,
    description: "The longest answer, hidden reasoning included.",
  },
  repairs: {
    type: "integer",
    minimum: 0,
    maximum: 10,
    default: 2,
    description: "How often to ask again, with the schema's errors.",
  },
} as const;

type QuestionArgs = ArgsOf<{
  type: "object";
  additionalProperties: false;
  properties: typeof QUESTION_KEYS;
}>;

export function checkQuestion(
  args: QuestionArgs,
  defaultModel: string,
  checker: Checker,
): (scope: Scope) => Omit<Request, "schema"> {
  const prompt = checkPrompt(args, checker);
  const persona =
    args.persona === undefined ? undefined : checker.at("persona").prose("personas", args.persona);
  const model = args.model ?? defaultModel;
  const maxTokens = args.max_tokens ?? QUESTION_KEYS.max_tokens.default;
  const repairs = args.repairs ?? QUESTION_KEYS.repairs.default;
  checkModel(model, checker.at("model"));
  checker.plan({ model, maxTokens, repairs });
  return (scope) => ({
    model,
    system: persona?.render(scope),
    prompt: prompt.render(scope),
    maxTokens,
    repairs,
  });
}

export function checkPrompt(args: QuestionArgs, checker: Checker): Template {
  oneOf(args, ["prompt", "text"], checker.place);
  if (args.text !== undefined) return checker.at("text").text(args.text);
  if (args.prompt === undefined) return constant("", TEXT);
  if (/\s/.test(args.prompt) && !checker.rig.library.find("prompts", args.prompt)) {
    checker.place.at("prompt").complain('"prompt" names a file in prompts/. For words, use "text"');
    return constant("", TEXT);
  }
  return checker.at("prompt").prose("prompts", args.prompt);
}

function checkModel(name: string, { rig, place, needs }: Checker): void {
  const key = checkNamed("model", rig.models, name, place)?.key;
  if (key !== undefined) needs.secrets.add(key);
}
