import type { ModelSettings } from "../core/model.ts";
import { baseUrl } from "./settings.ts";

const VENDORS = { openai: "https://api.openai.com/v1", anthropic: "https://api.anthropic.com" };

/** The base address of a model's API: its own, or its vendor's. */
export function addressOf(api: keyof typeof VENDORS, { url }: ModelSettings): URL {
  return baseUrl(url ?? VENDORS[api]);
}
