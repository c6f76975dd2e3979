import { existsSync } from "node:fs";
import { join } from "node:path";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ask, folder, save, steps } from "./model.js";

const database = join(folder, "checkpoints.db");
const resuming = existsSync(database);

const graph = new StateGraph(Annotation.Root({ count: Annotation(), note: Annotation() }))
  .addNode("ask", async ({ count }) => ({ count: count + 1, note: await ask() }))
  .addEdge(START, "ask")
  .addConditionalEdges("ask", ({ count }) => (count < steps ? "ask" : END))
  .compile({ checkpointer: SqliteSaver.fromConnString(database) });

// "sync" stores each step before the next begins, as cronrig's journal does.
const options = {
  configurable: { thread_id: "run" },
  recursionLimit: steps + 2,
  durability: "sync",
};
graph.invoke(resuming ? null : { count: 0 }, options).then(({ note }) => save(note));
