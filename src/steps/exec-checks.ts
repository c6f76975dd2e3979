import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Assignment } from "../core/agent.ts";
import { fitsArgument } from "../core/argument.ts";
import { Fault } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { flawIn } from "../policy/path.ts";
import { isDockerfile } from "../rig/sandbox.ts";
import { guardedSecrets } from "../rig/secrets.ts";
import type { Scope } from "../template/helpers.ts";
import type { ArgsOf, Checker } from "./kind.ts";
import { checkPrompt, QUESTION_KEYS } from "./question.ts";

export const ACP = {
  type: "object",
  description: "The program speaks the Agent Client Protocol, and is given one prompt.",
  additionalProperties: false,
  properties: {
    prompt: QUESTION_KEYS.prompt,
    text: QUESTION_KEYS.text,
    allow: {
      type: "array",
      description: "The kinds of tool that it is allowed when it asks. All others are refused.",
      items: {
        enum: ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other"],
      },
    },
  },
} as const;

export function checkAcp(
  args: ArgsOf<typeof ACP>,
  checker: Checker,
): (scope: Scope) => Assignment["acp"] {
  const prompt = checkPrompt(args, checker);
  return (scope) => ({ prompt: prompt.render(scope), allow: args.allow ?? [] });
}

export function checkCommand(
  words: unknown[],
  checker: Checker,
): (scope: Scope, context: Json) => string[] {
  // The mark is looked for in the source, so that no data can bring one.
  const templates = words.map((word, index) =>
    String(word)
      .split(/(?<!\{)\{context\}/)
      .map((piece) => checker.at(index).text(piece)),
  );
  return (scope, context) =>
    templates.map((pieces) => {
      const word = pieces
        .map((piece) => piece.render(scope))
        .join(pieces.length > 1 ? JSON.stringify(context) : "");
      if (fitsArgument(word)) return word;
      throw new Fault(
        "an argument is over 128 KiB, or holds a NUL. Have the agent read the file that CRONRIG_CONTEXT names",
      );
    });
}

export function checkSecrets(names: string[], { rig, needs, place }: Checker): void {
  const guarded = guardedSecrets(rig);
  for (const [index, name] of names.entries()) {
    needs.secrets.add(name);
    const use = guarded.get(name);
    if (use) place.at(index).complain(`${name} is for ${use}, and no agent may have it. Drop it`);
  }
}

export function checkImage(image: string, { rig, place }: Checker): void {
  if (!isDockerfile(image)) return;
  if (flawIn(image) || !existsSync(join(rig.dir, image))) {
    place.complain(`there is no ${image} in the rig. Create it, or name an image`);
  } else if (dirname(image) === ".") {
    place.complain(
      "the whole rig would be this build's context. Move the file, as to agents/Dockerfile",
    );
  }
}
