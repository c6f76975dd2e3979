import { approve, deny } from "../../engine/approval.ts";
import { runNow } from "../../engine/by-hand.ts";
import { readWaiting } from "../../store/waiting.ts";
import { clearUp } from "../agents.ts";
import { realParts } from "../parts.ts";
import { howToRule } from "../proposal-text.ts";
import { runText } from "../run-text.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";
import { askPermission } from "./permission.ts";
import { streamProgress } from "./progress.ts";
import { newProcess, relay, releaseProcess } from "./relay.ts";
import type { Turn } from "./turn.ts";

/** `cronrig run`, with an editor in the terminal's place. */
export async function runJob(session: Session, turn: Turn, name: string): Promise<void> {
  const { installed } = session;
  if (installed) return relay(releaseProcess(session, installed, name, turn), turn, `/run ${name}`);
  const job = session.jobs.job(name);
  // Node reads a module only once, so an edit to one would go unseen in this process.
  const isModule = !job.needs.foreseen;
  if (isModule && !turn.relayed) return relay(newProcess(session), turn, `/run ${name}`);

  const parts = { ...realParts(session), progress: streamProgress(turn) };
  await clearUp(session);
  let run = await runNow(parts, job);
  // An approved run waits again if the state has moved on, and it now makes another change.
  while (run.outcome === "waiting") {
    const waiting = readWaiting(parts.root, run.id);
    if (!waiting) break;
    const ruling = await askPermission(parts, turn, waiting);
    if (ruling === undefined) return turn.show(lines([runText(run), howToRule(waiting)]));
    run = ruling === "approve" ? await approve(parts, job, waiting) : deny(parts, waiting.id);
  }
  turn.show(runText(run));
}
