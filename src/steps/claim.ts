import type { Issue } from "../core/agent.ts";
import { listOf, NUMBER, objectOf, TEXT } from "../core/shape.ts";
import { plural } from "../core/text.ts";
import type { Repo } from "../rig/repos.ts";
import type { StepContext } from "./context.ts";
import { defineKind } from "./kind.ts";
import { checkRepo, REPO_KEY } from "./repo.ts";

const ATTEMPTS = 3;

export const claim = defineKind(
  {
    title: "claim",
    description:
      "Takes one open, labelled issue that no other run has. Gives `{number, title, body, author, " +
      "labels, url}`, or null. If the run fails, the issue is free again; otherwise it is done with.",
    type: "object",
    additionalProperties: false,
    required: ["repo", "label"],
    properties: {
      repo: REPO_KEY,
      label: {
        type: "string",
        pattern: "^[^,]+$",
        patternErrorMessage: "one label, with no comma",
        description: "Only issues that have this label.",
      },
      attempts: {
        type: "integer",
        minimum: 1,
        default: ATTEMPTS,
        description: "How many runs may fail on one issue. An outage does not count.",
      },
    },
  },
  (args, checker) => {
    const repo = checkRepo(args.repo, checker);
    const label = checker.at("label").fixed(args.label);
    if (!repo || label === undefined) return undefined;
    const { attempts = ATTEMPTS } = args;
    return {
      shape: objectOf({
        number: NUMBER,
        title: TEXT,
        body: TEXT,
        author: TEXT,
        labels: listOf(TEXT),
        url: TEXT,
      }),
      async run(_, context) {
        const { issue, exhausted } = await context.once([repo.url, repo.name, label], () =>
          take(repo, label, attempts, context),
        );
        if (exhausted.length > 0) {
          context.warn(
            `gave up on ${repo.name}#${exhausted.join(", #")} after ${plural(attempts, "failed run")}. ` +
              `For a fresh start, take the label "${label}" off until the next poll has run`,
          );
        }
        context.note(issue ? `#${issue.number} ${issue.title}` : "none is free");
        return issue;
      },
    };
  },
);

async function take(
  repo: Repo,
  label: string,
  attempts: number,
  context: StepContext,
): Promise<{ issue: Issue | null; exhausted: number[] }> {
  const { branchFor, Forge } = await import("../forge/forge.ts");
  const { http, secrets, clock } = context.outside;
  const forge = new Forge(repo, { http, secrets, clock, signal: context.signal });
  const issues = await forge.issues(label);
  const { issue, exhausted } = await context.claim(
    {
      repo: `${repo.url}/${repo.name}`,
      label,
      attempts,
      issues: issues.map(({ number }) => number),
    },
    // The forge remembers even what a reset root has forgotten.
    async (number) => (await forge.findPull(branchFor(number))) !== undefined,
  );
  return { issue: issues.find(({ number }) => number === issue) ?? null, exhausted };
}
