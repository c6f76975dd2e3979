import { defineKind } from "./kind.ts";
import { checkQuestion, QUESTION_KEYS } from "./question.ts";

export const ask = defineKind(
  {
    title: "ask",
    description: "Asks a model. Gives the answer, which is valid under the schema.",
    type: "object",
    additionalProperties: false,
    required: ["schema"],
    properties: {
      ...QUESTION_KEYS,
      schema: {
        type: ["string", "object"],
        description: "A name in schemas/, or a JSON Schema in place.",
      },
    },
  },
  (args, checker) => {
    const question = checkQuestion(args, checker.job.model ?? "default", checker);
    const schema = checker.at("schema").schema(args.schema);
    return (
      schema && {
        shape: schema.shape,
        run: (scope, context) => context.ask({ ...question(scope), schema }),
      }
    );
  },
);
