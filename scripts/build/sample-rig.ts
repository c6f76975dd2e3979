// The smallest rig that does real work, and a model for it. The build warms the code cache with
// it, and the benchmark times it.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";

export const SAMPLE_JOB = `schedule: "0 * * * *"
files:
  write: ["notes/*.md"]
steps:
  - id: note
    ask: { prompt: note, schema: note }
  - write: { path: "notes/{{date}}.md", text: "{{note.text}}\\n" }
`;

const SCHEMA = {
  type: "object",
  properties: { text: { type: "string" }, score: { type: "integer" } },
  required: ["text", "score"],
  additionalProperties: false,
};

const REPLY = JSON.stringify({
  id: "sample",
  object: "chat.completion",
  created: 0,
  model: "sample",
  choices: [
    {
      index: 0,
      finish_reason: "stop",
      message: { role: "assistant", content: '{"text":"Calm water, light wind.","score":7}' },
    },
  ],
  usage: { prompt_tokens: 20, completion_tokens: 10, total_tokens: 30 },
});

/** Writes a rig with the given jobs, by name. They may use the prompt and schema called "note". */
export function writeSampleRig(folder: string, url: string, jobs: Record<string, string>): void {
  const model = `{ api: openai, url: "${url}", model: sample }`;
  const files = {
    "rig.yaml": `name: sample\ntimezone: Europe/Berlin\nmodels:\n  default: ${model}\n`,
    "prompts/note.md": "Write the note for {{date}}.\n",
    "schemas/note.json": JSON.stringify(SCHEMA),
    ...Object.fromEntries(Object.entries(jobs).map(([name, text]) => [`jobs/${name}.yaml`, text])),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export interface SampleModel {
  url: string;
  /** Called for each request, which is left unanswered if this returns false. */
  onRequest: () => boolean;
  stop(): void;
}

/** An OpenAI-compatible server on loopback that answers at once. */
export async function startSampleModel(): Promise<SampleModel> {
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      if (!model.onRequest()) return;
      response.setHeader("content-type", "application/json").end(REPLY);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model: SampleModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    onRequest: () => true,
    stop: () => server.close().closeAllConnections(),
  };
  return model;
}
