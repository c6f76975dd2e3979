import type { Command } from "../command.ts";

export const DEPLOY: Command[] = [
  {
    usage: "secret [action] [name]",
    summary: "set, list or remove secrets; a value is typed or piped, never an argument",
    examples: ["secret set OPENAI_API_KEY", "secret list", "secret remove OPENAI_API_KEY"],
    load: () => import("./secret.ts"),
  },
];
