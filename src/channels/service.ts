import type { Message } from "../core/channel.ts";

/** How one kind of service wants a message posted. */
export interface Service {
  /** The most that one message may hold, as `size` counts it. */
  limit: number;
  /** Of a text, once it is escaped. It must add up over the text's parts. */
  size: (text: string) => number;
  request(message: Message): Posting;
}

export interface Posting {
  headers?: Record<string, string>;
  query?: Record<string, string>;
  /** Sent as JSON, unless it is text. */
  body: string | object;
}
