import { defineKind } from "./kind.ts";
import { checkQuestion, QUESTION_KEYS } from "./question.ts";

// The reason comes first, so that the verdict follows from it. It asks for a short explanation
// because some providers refuse a field that asks for the model's reasoning.
const VERDICT = {
  type: "object",
  additionalProperties: false,
  required: ["reason", "approved"],
  properties: {
    reason: { type: "string", maxLength: 500, description: "One or two sentences." },
    approved: { type: "boolean" },
  },
};

export const judge = defineKind(
  {
    title: "judge",
    description: "Asks a model to rule on a proposal. Gives `{approved, reason}`; see the report.",
    type: "object",
    additionalProperties: false,
    required: ["proposal"],
    properties: {
      ...QUESTION_KEYS,
      proposal: { description: "Any value. The model sees it as JSON, after the prompt." },
    },
  },
  (args, checker) => {
    const question = checkQuestion(args, "default", checker);
    const template = checker.at("proposal").value(args.proposal);
    const schema = checker.schema(VERDICT);
    if (!schema) return undefined;
    return {
      shape: schema.shape,
      async run(scope, context) {
        const request = question(scope);
        const proposal = template.render(scope);
        const shown = JSON.stringify(proposal, null, 2);
        const prompt = `${request.prompt.trimEnd()}\n\nThe proposal, as JSON:\n\n${shown}`;
        const answer = await context.ask({ ...request, prompt, schema });
        const { approved, reason } = answer as { approved: boolean; reason: string };
        context.decide({ approved, reason, proposal });
        return { approved, reason };
      },
    };
  },
);
