import type { Catalogue } from "../check/catalogue.ts";
import type { Agent } from "../core/agent.ts";
import type { Channel } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { Http } from "../core/http.ts";
import type { Model } from "../core/model.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Rig } from "../rig/rig.ts";
import type { Slot } from "../schedule/slot.ts";
import type { Lock } from "../store/lock.ts";
import type { Root } from "../store/root.ts";
import type { Budget } from "./budget.ts";

/** The world, as the engine sees it. A timer, a terminal and a rehearsal differ only in these. */
export interface Parts {
  rig: Rig;
  jobs: Catalogue;
  root: Root;
  clock: Clock;
  lock: Lock;
  secrets: Secrets;
  budget: Budget;
  model(name: string): Model;
  http: Http;
  /** One of the rig's channels, or one of its repos. */
  channel(name: string): Promise<Channel>;
  agent: Agent;
  /** Nobody else can reach the root, so what a run has read cannot change. */
  alone?: boolean;
  /** Set if steps may use only what the journal has. It says why. */
  sealed?: string;
  /** Asks the process to stop. */
  signal: AbortSignal;
  progress(event: Progress): void;
}

export type Progress =
  | { type: "attempt"; run: string; number: number }
  | { type: "step"; place: string; kind: string }
  | { type: "stepped"; place: string; kind: string; detail: string; ok: boolean }
  | { type: "wait"; reason: string; ms?: number }
  | { type: "notice"; message: string };

export interface Run {
  id: string;
  slot: Slot;
  /** No attempt starts from this instant on. */
  closesMs: number;
}
