import type { Patch } from "../core/agent.ts";
import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { isObject, type Json } from "../core/json.ts";
import { NULL } from "../core/shape.ts";
import { oneLine } from "../core/text.ts";
import type { Repo } from "../rig/repos.ts";
import type { StepContext } from "./context.ts";
import { defineKind } from "./kind.ts";
import { checkRepo, REPO_KEY } from "./repo.ts";

export const publish = defineKind(
  {
    title: "publish",
    description:
      "Stages a pull request. After the commit, the patch is pushed to the issue's own branch, one " +
      "pull request is opened, and the issue gets one comment.",
    type: "object",
    additionalProperties: false,
    required: ["repo", "issue", "patch", "title"],
    properties: {
      repo: REPO_KEY,
      issue: { type: ["string", "integer"], description: "The issue's number." },
      patch: {
        type: ["string", "object"],
        description: "The `patch` of an `exec` step on this repo.",
      },
      title: { type: "string", description: "Of the commit and the pull request." },
      body: { type: "string", description: "Plain text. `Closes #n` is added." },
    },
  },
  (args, checker) => {
    const repo = checkRepo(args.repo, checker);
    const issue = checker.at("issue").value(args.issue);
    const patch = checker.at("patch").value(args.patch);
    const title = checker.at("title").text(args.title);
    const body = checker.at("body").text(args.body ?? "");
    if (!repo) return undefined;
    return {
      shape: NULL,
      run(scope, context) {
        const number = Number(issue.render(scope));
        if (!Number.isInteger(number) || number < 1)
          throw new Fault('"issue" must be an issue\'s number');
        const pull = {
          issue: number,
          patch: genuine(patch.render(scope), args.repo, repo, context),
          title: oneLine(title.render(scope)) || `Resolve issue ${number}`,
          body: body.render(scope).trim(),
        };
        const text = [`Pull request for #${number}: ${pull.title}`, pull.body, pull.patch.diff]
          .filter(Boolean)
          .join("\n\n");
        context.send({ to: args.repo, text, pull });
        context.note(`for ${repo.name}#${number}`);
        return null;
      },
    };
  },
);

/** A person approves a patch by its diff, so only one that an agent's run gave will do. */
function genuine(value: Json, name: string, repo: Repo, context: StepContext): Patch {
  if (value === null) throw new Fault("there is no patch, because the agent changed nothing");
  const patch = isObject(value) ? context.patches.get(sha256(JSON.stringify(value))) : undefined;
  if (patch?.repo !== name)
    throw new Fault(`"patch" must be the patch of an exec step with repo: ${name}`);
  for (const { path } of patch.files) repo.policy.check("write", path);
  return patch;
}
