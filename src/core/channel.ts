/** One entry of `channels` in rig.yaml. */
export interface ChannelSettings {
  type: "webhook" | "slack" | "discord" | "ntfy";
  url: string | SecretRef;
  /** Sent as a bearer token. */
  token?: SecretRef;
  expires?: string;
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
}

export interface Channel {
  /** Cuts a text into as few pieces as the service's limits allow, losing none of it. */
  split(text: string): string[];
  /** One try at one piece. Rejects with a Fault, `passing` if a later try may work. */
  send(message: Message, signal: AbortSignal): Promise<void>;
}
