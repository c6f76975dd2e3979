import type { PullRequest } from "./agent.ts";
import type { RunSummary } from "./run.ts";

/** One entry of `channels` in rig.yaml. */
export interface ChannelSettings {
  type: "webhook" | "slack" | "discord" | "ntfy" | "nats";
  url: string | SecretRef;
  /** Sent as a bearer token. */
  token?: SecretRef;
  expires?: string;
  subject?: string;
  outcomes?: boolean;
}

export interface SecretRef {
  secret: string;
}

export interface Message {
  /** The same each time that this message is sent, and different for every other. */
  key: string;
  rig: string;
  /** Null for cronrig's own alerts. */
  job: string | null;
  run: string | null;
  text: string;
  /** Set if it tells of a run's outcome. */
  event?: RunSummary;
  /** For a repository, in place of the text: what to publish, and when it was committed. */
  pull?: PullRequest;
  at?: string;
}

export interface Channel {
  /** For one try, if it needs longer than a chat message does. */
  timeoutMs?: number;
  /** Cuts a text into as few pieces as the service's limits allow, losing none of it. */
  split(text: string): string[];
  /** One try at one piece. Rejects with a Fault, `passing` if a later try may work. */
  send(message: Message, signal: AbortSignal): Promise<void>;
}
