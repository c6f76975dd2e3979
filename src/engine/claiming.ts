import type { IssueChoice, IssueWish } from "../core/agent.ts";
import { choose, claim, settleClaim } from "../store/claims.ts";
import type { Attempt } from "./attempt.ts";

/** A trial only looks. A real run commits its claim at once, ahead of its own outcome. */
export async function claimIssue(
  { parts, run, isTrial }: Attempt,
  wanted: IssueWish,
  isDone: (issue: number) => Promise<boolean>,
): Promise<IssueChoice> {
  const { root } = parts;
  const wish = { ...wanted, run: run.id };
  for (;;) {
    const choice = isTrial ? choose(root, wish) : claim(root, wish);
    const { issue } = choice;
    if (issue === undefined || !(await isDone(issue))) return choice;
    if (isTrial) wish.issues = wish.issues.filter((other) => other !== issue);
    else settleClaim(root, wish, issue);
  }
}
