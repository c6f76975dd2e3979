import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { standIn } from "../../agents/stand-in.ts";
import type { Channel } from "../../core/channel.ts";
import { virtualClock } from "../../core/clock.ts";
import type { Model } from "../../core/model.ts";
import type { Outgoing } from "../../core/run.ts";
import { Budget } from "../../engine/budget.ts";
import type { Parts } from "../../engine/parts.ts";
import { createHttp } from "../../http/client.ts";
import { readOnly } from "../../http/read-only.ts";
import { gitCommitOf } from "../../rig/git-commit.ts";
import { localDisk } from "../../store/disk.ts";
import { Root } from "../../store/root.ts";
import { agentOf } from "../agents.ts";
import { models } from "../parts.ts";
import type { Session } from "../session.ts";

/** The engine's parts for a rehearsal, and what they have overheard. */
export interface Stage {
  parts: Parts;
  /** What would have been sent. */
  messages: Outgoing[];
  /** Each job's longest first prompt, in tokens. */
  promptTokens: Map<string, number>;
}

/** A scratch root, a virtual clock and no locks. The real root is never opened. */
export function setStage(session: Session, fromMs: number, live: boolean): Stage {
  const { rig, jobs, secrets, signal } = session;
  const clock = virtualClock(fromMs);
  const dir = mkdtempSync(join(tmpdir(), `cronrig-${rig.name}-rehearsal-`));
  const disk = localDisk({ durable: false });
  const root = new Root({ disk, clock, dir, rig: rig.name, gitCommit: gitCommitOf(rig.dir) });
  const messages: Outgoing[] = [];
  const promptTokens = new Map<string, number>();
  let job = "";

  const connect = models(session, live ? undefined : { api: "offline" });
  function model(name: string): Model {
    return async (question) => {
      const reply = await connect(name)(question);
      const tokens = question.turns.length === 1 ? (reply.tokens?.input ?? 0) : 0;
      promptTokens.set(job, Math.max(promptTokens.get(job) ?? 0, tokens));
      return reply;
    };
  }

  function channel(to: string): Promise<Channel> {
    return Promise.resolve({
      split: (text) => [text],
      send({ text }) {
        messages.push({ to, text });
        return Promise.resolve();
      },
    });
  }

  const parts: Parts = {
    rig,
    jobs,
    root: root.claim(),
    clock,
    model,
    channel,
    secrets,
    signal,
    alone: true,
    lock: () => Promise.resolve(() => undefined),
    // Real money is spent on one real day, however many are played.
    budget: new Budget(rig, root, live ? session.clock : clock),
    http: readOnly(createHttp(session.env)),
    agent: live ? agentOf(session.with({ root: dir })) : standIn,
    progress(event) {
      if (event.type === "attempt") job = event.run.split("/")[0] ?? "";
    },
  };
  return { parts, messages, promptTokens };
}
