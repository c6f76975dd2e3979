// Which runs have taken up which issues. A claim is never released by anyone: it holds for as long
// as its run is open, so the run's outcome, whatever that is, releases it in the same commit.
import type { IssueChoice, IssueWish } from "../core/agent.ts";
import { prettyJson } from "../core/json.ts";
import type { RunRecord } from "../core/run.ts";
import { mapValues } from "../core/shape.ts";
import { commit } from "./commit.ts";
import type { Folder } from "./folder.ts";
import { openRuns } from "./open-runs.ts";
import type { Root } from "./root.ts";
import { readRun } from "./runs.ts";

export interface Claim {
  label: string;
  /** Runs that have failed on it. */
  failures: number;
  /** The run that has it. */
  run?: string;
  /** It needs no further run. */
  done?: true;
  /** The run that was told that its attempts are used up. */
  told?: string;
}

type Wish = IssueWish & { run: string };
type Claims = Record<string, Claim>;

/** What `claim` would give, with nothing written. */
export function choose(root: Folder, wish: Wish): IssueChoice {
  return decide(currentClaims(root, wish), wish).choice;
}

/** In a commit, so that no two runs get one issue. Only one run hears of an exhausted issue. */
export function claim(root: Root, wish: Wish): IssueChoice {
  let choice: IssueChoice = { issue: undefined, exhausted: [] };
  update(root, wish.repo, () => {
    const decided = decide(currentClaims(root, wish), wish);
    choice = decided.choice;
    return decided.claims;
  });
  return choice;
}

/** For an issue that turns out to have its pull request already. */
export function settleClaim(root: Root, { repo, label }: Wish, issue: number): void {
  const done: Claim = { label, failures: 0, done: true };
  update(root, repo, () => ({ ...readClaims(root, repo), [issue]: done }));
}

/** The issues that have been given up, each named like `https://host/owner/repo#7`. */
export function exhaustedIssues(root: Folder): (Claim & { name: string })[] {
  return root.names("claims").flatMap((file) => {
    const repo = decodeURIComponent(file.replace(/\.json$/, ""));
    return Object.entries(readClaims(root, repo))
      .filter(([, { told }]) => told !== undefined)
      .map(([issue, each]) => ({ ...each, name: `${repo}#${issue}` }));
  });
}

/** The issue that this run has already, or else the free one that has failed least. */
function decide(before: Claims, wish: Wish): { choice: IssueChoice; claims: Claims } {
  const { label, run, issues, attempts } = wish;
  const claims = { ...before };
  const of = (issue: number): Claim => before[issue] ?? { label, failures: 0 };
  const free = issues.filter((each) => of(each).run === undefined && !of(each).done);

  const exhausted = free.filter(
    (each) => of(each).failures >= attempts && (of(each).told ?? run) === run,
  );
  for (const each of exhausted) claims[each] = { ...of(each), told: run };

  const [next] = free
    .filter((each) => of(each).failures < attempts)
    .sort((a, b) => of(a).failures - of(b).failures);
  const issue = issues.find((each) => of(each).run === run) ?? next;
  if (issue !== undefined) claims[issue] = { label, failures: of(issue).failures, run };
  return { choice: { issue, exhausted }, claims };
}

/** With the outcomes of ended runs taken in, so that a claim outlives its run's record. */
function currentClaims(root: Folder, { repo, label, issues }: Wish): Claims {
  const open = new Set(openRuns(root).map(({ id }) => id));
  const claims = mapValues(readClaims(root, repo), (each) =>
    each.run === undefined || open.has(each.run) ? each : after(readRun(root, each.run), each),
  );
  // Taking an issue's label off, and putting it on again later, gives it a fresh start.
  const stays = ([issue, each]: [string, Claim]): boolean =>
    each.run !== undefined || each.label !== label || issues.includes(Number(issue));
  return Object.fromEntries(Object.entries(claims).filter(stays));
}

function after(run: RunRecord | undefined, held: Claim): Claim {
  const { label, failures } = held;
  if (run?.outcome === "waiting") return held;
  // One that was cut off, and then skipped for a pause, has not dealt with its issue.
  if (run?.passedOver) return { label, failures };
  if (run?.outcome === "committed" || run?.outcome === "skipped")
    return { label, failures, done: true };
  return { label, failures: failures + (run?.general ? 0 : 1) };
}

function update(root: Root, repo: string, changed: () => Claims): void {
  commit(root, () => {
    const content = prettyJson(changed());
    if (content === prettyJson(readClaims(root, repo))) return undefined;
    return { cause: "claim", changes: [{ kind: "write", path: pathOf(repo), content }] };
  });
}

function readClaims(root: Folder, repo: string): Claims {
  return root.readJson<Claims>(pathOf(repo)) ?? {};
}

function pathOf(repo: string): string {
  return `claims/${encodeURIComponent(repo)}.json`;
}
