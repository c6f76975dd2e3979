import type { Agent } from "../core/agent.ts";
import { offline } from "../models/offline/model.ts";

/** For a rehearsal: it runs nothing and changes nothing, and invents a result that fits the schema. */
export const standIn: Agent = async ({ schema, context, signal }) => {
  const question = {
    system: undefined,
    turns: [],
    maxTokens: Infinity,
    seed: JSON.stringify(context),
    signal,
  };
  const reply = schema && (await offline({ ...question, schema }));
  return { result: reply?.text ?? null, files: [], patch: null, transcript: "" };
};
