// Which runs have taken up which issues. A claim is never released by anyone: it holds for as long
// as its run is open, so the run's outcome, whatever that is, releases it in the same commit.
import type { IssueChoice, IssueWish } from "../core/agent.ts";
import { prettyJson } from "../core/json.ts";
import { commit } from "./commit.ts";
import type { Folder } from "./folder.ts";
import { openRuns } from "./open-runs.ts";
import type { Root } from "./root.ts";
import { readRun } from "./runs.ts";

export interface Claim {
  label: string;
  /** Earlier runs that failed on it. */
  failures: number;
  /** The latest run to take it up, or null once it is known to need no more. */
  run: string | null;
}

type Wish = IssueWish & { run: string };
type Claims = Record<string, Claim>;

/** The issue that this run has already, or else the free one that has failed least. */
export function choose(root: Folder, { repo, run, issues, attempts }: Wish): IssueChoice {
  const claims = readClaims(root, repo);
  const open = new Set(openRuns(root).map(({ id }) => id));
  const free = issues.flatMap((issue) => {
    const failures = claims[issue]?.run === run ? -1 : failuresOf(root, claims[issue], open);
    return failures === undefined ? [] : [{ issue, failures }];
  });
  return {
    issue: free
      .filter(({ failures }) => failures < attempts)
      .sort((a, b) => a.failures - b.failures)[0]?.issue,
    exhausted: free.filter(({ failures }) => failures >= attempts).map(({ issue }) => issue),
  };
}

/** As `choose`, but in a commit, so that no two runs get one issue. */
export function claim(root: Root, wish: Wish): IssueChoice {
  let choice = choose(root, wish);
  update(root, wish.repo, (claims) => {
    choice = choose(root, wish);
    const open = new Set(openRuns(root).map(({ id }) => id));
    // Taking an issue's label off, and putting it on again later, gives it a fresh start.
    const stays = ([issue, each]: [string, Claim]): boolean =>
      each.label !== wish.label || wish.issues.includes(Number(issue)) || isHeld(root, each, open);
    const kept: Claims = Object.fromEntries(Object.entries(claims).filter(stays));
    const { issue } = choice;
    if (issue === undefined || claims[issue]?.run === wish.run) return kept;
    return {
      ...kept,
      [issue]: {
        label: wish.label,
        failures: failuresOf(root, claims[issue], open) ?? 0,
        run: wish.run,
      },
    };
  });
  return choice;
}

/** For an issue that turns out to have its pull request already. */
export function settleClaim(root: Root, { repo, label }: Wish, issue: number): void {
  update(root, repo, (claims) => ({ ...claims, [issue]: { label, failures: 0, run: null } }));
}

/** Undefined if the issue is not free: a run has it, or has dealt with it. */
function failuresOf(root: Folder, claim: Claim | undefined, open: Set<string>): number | undefined {
  if (!claim) return 0;
  if (claim.run === null || isHeld(root, claim, open)) return undefined;
  const run = readRun(root, claim.run);
  if (run?.outcome === "committed" || run?.outcome === "skipped") return undefined;
  return claim.failures + (run?.general ? 0 : 1);
}

function isHeld(root: Folder, { run }: Claim, open: Set<string>): boolean {
  return run !== null && (open.has(run) || readRun(root, run)?.outcome === "waiting");
}

function update(root: Root, repo: string, change: (claims: Claims) => Claims): void {
  commit(root, () => {
    const claims = readClaims(root, repo);
    const content = prettyJson(change(claims));
    if (content === prettyJson(claims)) return undefined;
    return { cause: "claim", changes: [{ kind: "write", path: pathOf(repo), content }] };
  });
}

function readClaims(root: Folder, repo: string): Claims {
  return root.readJson<Claims>(pathOf(repo)) ?? {};
}

function pathOf(repo: string): string {
  return `claims/${encodeURIComponent(repo)}.json`;
}
