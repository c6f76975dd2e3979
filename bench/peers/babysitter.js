// Drives the runtime in one process, which is far quicker than a call of its CLI for each step.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import runtime from "@a5c-ai/babysitter-sdk/dist/runtime/index.js";
import tasks from "@a5c-ai/babysitter-sdk/dist/tasks/defineTask.js";
import { ask, folder, save, steps } from "./model.js";

const askTask = tasks.defineTask("ask", () => ({ kind: "agent", title: "Ask" }));

/** The runtime imports the process from this same file. */
export async function notes(inputs, context) {
  let note;
  for (let step = 0; step < inputs.steps; step++) note = await context.task(askTask, { step });
  return note;
}

async function main() {
  const runDir = join(folder, "run");
  if (!existsSync(runDir)) {
    await runtime.createRun({
      runsDir: folder,
      runId: "run",
      process: { processId: "notes", importPath: resolve(process.argv[1]), exportName: "notes" },
      inputs: { steps },
    });
  }
  for (;;) {
    const iteration = await runtime.orchestrateIteration({ runDir });
    if (iteration.status === "completed") return save(iteration.output);
    if (iteration.status === "failed") throw new Error(JSON.stringify(iteration.error));
    for (const { effectId } of iteration.nextActions) {
      const result = { status: "ok", value: await ask() };
      await runtime.commitEffectResult({ runDir, effectId, result });
    }
  }
}

main();
