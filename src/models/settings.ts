import { Fault } from "../core/errors.ts";
import type { ModelSettings } from "../core/model.ts";

/** Request fields that the budget, the schema or the reading of the reply depends on. */
const RESERVED_FIELDS = [
  "model",
  "messages",
  "system",
  "max_tokens",
  "max_completion_tokens",
  "response_format",
  "stream",
  "n",
];

export function checkExtra({ extra = {} }: ModelSettings): void {
  const field = RESERVED_FIELDS.find((name) => Object.hasOwn(extra, name));
  if (field === undefined) return;
  throw new Fault(`a model's "extra" may not set "${field}", which cronrig decides. Remove it`);
}

export function baseUrl(address: string): URL {
  const url = URL.parse(address);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Fault(`a model's "url" must start with http:// or https://. Correct it in rig.yaml`);
}
