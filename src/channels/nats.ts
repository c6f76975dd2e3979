import { jetstream } from "@nats-io/jetstream";
import { connect, type ConnectionOptions } from "@nats-io/transport-node";
import type { Channel, Message } from "../core/channel.ts";
import { SECOND_MS } from "../core/duration.ts";
import { Fault, messageOf } from "../core/errors.ts";

const TIMEOUT_MS = 8 * SECOND_MS;

/** JetStream, which drops a repeat by its id. A connection lasts for one message. */
export function nats(
  address: string,
  token: string | undefined,
  prefix: string | undefined,
): Channel {
  const url = URL.parse(address);
  if (!url || !/^(nats|tls):$/.test(url.protocol)) {
    throw new Fault("a NATS address starts with nats:// or tls://. Correct the channel's url");
  }
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  const options: ConnectionOptions = {
    servers: url.host,
    ...(user ? { user, pass } : { token }),
    ...(url.protocol === "tls:" && { tls: {} }),
    reconnect: false,
    timeout: TIMEOUT_MS,
  };
  return {
    split: (text) => [text],
    async send(message) {
      const subject = subjectOf(message, prefix);
      const connection = await connect(options).catch((error: unknown) =>
        refuse(url, error, subject),
      );
      try {
        const receipt = { msgID: message.key, timeout: TIMEOUT_MS };
        await jetstream(connection).publish(subject, JSON.stringify(message), receipt);
      } catch (error) {
        refuse(url, error, subject);
      } finally {
        await connection.close();
      }
    },
  };
}

/** `cronrig.harbour.runs.diary`, `….messages.diary` or `….alerts` */
function subjectOf({ rig, job, event }: Message, prefix = `cronrig.${rig}`): string {
  return job === null ? `${prefix}.alerts` : `${prefix}.${event ? "runs" : "messages"}.${job}`;
}

function refuse({ host }: URL, error: unknown, subject: string): never {
  const words = messageOf(error);
  // A stream that is not there yet, or is electing a leader, looks the same from here.
  const streamless = /no responders|not enabled/i.test(words);
  const problem = streamless ? `no JetStream stream takes ${subject}. Create one that does` : words;
  throw new Fault(`NATS at ${host}: ${problem}`, {
    passing: !/authori|permission|payload/i.test(words),
  });
}
