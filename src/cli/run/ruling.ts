// A person's yes or no to a waiting run.
import { UsageError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/run.ts";
import { approve, deny } from "../../engine/approval.ts";
import { settle } from "../../store/finish.ts";
import { readHead } from "../../store/heads.ts";
import { readRun } from "../../store/runs.ts";
import { listWaiting, readWaiting, type Waiting } from "../../store/waiting.ts";
import type { Result } from "../command.ts";
import { EXIT } from "../exit.ts";
import { realParts } from "../parts.ts";
import { readLine } from "../prompt.ts";
import { howToRule, waitingText } from "../proposal-text.ts";
import { runResult } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

/** A waiting run by its id, or by its job if that has only one. Gives the run if it has ended. */
export function findWaiting(session: Session, name: string): Waiting | RunRecord {
  const { root } = session.deployed;
  if (root.has("ledger")) settle(root);
  const found = listWaiting(root).filter(({ id, job }) => name === id || name === job);
  if (found.length > 1) {
    throw new UsageError(
      `${name} has several runs waiting. Name one: ${found.map(({ id }) => id).join(", ")}`,
    );
  }
  const run = found[0] ?? readRun(root, name);
  if (run) return run;
  throw new UsageError(`no run "${name}" is waiting. See what is with: cronrig status`);
}

export async function approveRun(session: Session, waiting: Waiting): Promise<Result> {
  if (session.installed) {
    const { throughRelease } = await import("./through-release.ts");
    const words = ["approve", waiting.id, `--digest=${waiting.digest}`];
    return throughRelease(session, session.installed, words, waiting.job);
  }
  const run = await approve(realParts(session), session.jobs.job(waiting.job), waiting);
  return withProposal(session, runResult(run), readWaiting(session.root, run.id));
}

export function denyRun(session: Session, { id }: Waiting): Result {
  return runResult(deny(realParts(session.deployed), id));
}

/** Only a typed yes approves, and only a typed no denies. Anything else leaves the run waiting. */
export async function askOnTheSpot(session: Session, job: string, first: Result): Promise<Result> {
  const { root } = session.deployed;
  const { output, signal } = session;
  const id = readHead(root, job).last?.id ?? "";
  if (!process.stdin.isTTY || !output.isTerminal)
    return withProposal(session, first, readWaiting(root, id));

  let result = first;
  for (let waiting = readWaiting(root, id); waiting; waiting = readWaiting(root, id)) {
    output.live(undefined);
    output.log(waitingText(waiting));
    const answer = await readLine(
      "Approve? [y]es, [n]o, or Enter to decide later: ",
      process.stderr,
      signal,
    );
    if (/^\s*no?\s*$/i.test(answer)) return denyRun(session, waiting);
    if (!/^\s*y(es)?\s*$/i.test(answer)) {
      output.log(howToRule(waiting));
      return first;
    }
    result = await approveRun(session, waiting);
    if (result.exit !== EXIT.waiting) break;
  }
  return result;
}

function withProposal({ output }: Session, result: Result, waiting: Waiting | undefined): Result {
  if (!waiting || output.toJournal) return result;
  return { ...result, text: lines([waitingText(waiting), result.text, howToRule(waiting)]) };
}
