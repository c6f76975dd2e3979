// What the peers share: the cheapest model client that Node has, and the job's checks and write.
import { closeSync, fsyncSync, openSync, renameSync, writeSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";

export const [url, folder] = process.argv.slice(2);
export const steps = Number(process.argv[4]);
export const PROMPT = "Write the note for today.";

export async function ask() {
  const body = JSON.stringify({ model: "sample", messages: [{ role: "user", content: PROMPT }] });
  const options = { method: "POST", headers: { "content-type": "application/json" } };
  const reply = await new Promise((resolve, reject) => {
    const onResponse = (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (part) => (text += part));
      response.on("end", () => resolve(text));
    };
    request(`${url}/chat/completions`, options, onResponse).on("error", reject).end(body);
  });
  const note = JSON.parse(JSON.parse(reply).choices[0].message.content);
  if (typeof note.text !== "string" || !Number.isInteger(note.score)) throw new Error("bad answer");
  return note;
}

export function save(note) {
  const draft = join(folder, "note.draft");
  const file = openSync(draft, "w");
  writeSync(file, `${note.text}\n`);
  fsyncSync(file);
  closeSync(file);
  renameSync(draft, join(folder, "note.md"));
}
