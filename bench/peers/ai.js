import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateObject } from "ai";
import * as z from "zod";
import { PROMPT, save, url } from "./model.js";

const provider = createOpenAICompatible({
  name: "sample",
  baseURL: url,
  supportsStructuredOutputs: true,
});
const schema = z.object({ text: z.string(), score: z.int() });

generateObject({ model: provider("sample"), schema, prompt: PROMPT }).then(({ object }) =>
  save(object),
);
