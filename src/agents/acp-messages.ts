// An agent's stdout, made fit for the SDK, which would answer junk, log it, and queue without end.
import { Fault } from "../core/errors.ts";
import { isObject, type JsonObject, parseJson } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { formatBytes, grouped } from "../core/text.ts";

const NEWLINE = 0x0a;

interface Listener {
  notification(message: JsonObject): void;
  /** Takes each line that is no message, such as a banner. */
  junk(text: string): void;
}

/** Gives the lines that are requests or replies. Throws a Fault if the agent floods. */
export async function* exchanges(
  stdout: AsyncIterable<Buffer>,
  listener: Listener,
): AsyncGenerator<Buffer> {
  let requests = 0;
  let junkBytes = 0;
  let replies = 0;
  for await (const line of linesOf(stdout)) {
    const message = messageIn(line.toString());
    if (typeof message.method === "string") {
      if (message.id === undefined) listener.notification(message);
      else if (++requests <= LIMITS.items) yield line;
      else throw new Fault(`the agent made over ${grouped(LIMITS.items)} requests`);
    } else if (message.id === replies) {
      // The SDK numbers its requests from 0, and they are sent one at a time.
      replies += 1;
      yield line;
    } else {
      listener.junk(line.toString());
      junkBytes += line.length;
      if (junkBytes > LIMITS.transcriptBytes) {
        throw new Fault(
          "the agent keeps printing what is not ACP. Check that its command speaks it",
        );
      }
    }
  }
}

/** Empty if the line is none. */
function messageIn(line: string): JsonObject {
  if (!line.trimStart().startsWith("{")) return {};
  try {
    const value = parseJson(line);
    return isObject(value) && value.jsonrpc === "2.0" ? value : {};
  } catch {
    return {};
  }
}

async function* linesOf(stdout: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let total = 0;
  let pieces: Buffer[] = [];
  let length = 0;
  for await (let rest of stdout) {
    total += rest.length;
    if (total > LIMITS.conversationBytes)
      throw new Fault(`the agent printed over ${formatBytes(LIMITS.conversationBytes)}`);
    while (rest.length > 0) {
      const piece = rest.subarray(0, rest.indexOf(NEWLINE) + 1 || rest.length);
      rest = rest.subarray(piece.length);
      pieces.push(piece);
      length += piece.length;
      if (length > LIMITS.replyBytes) {
        throw new Fault(`the agent printed a line of over ${formatBytes(LIMITS.replyBytes)}`);
      }
      if (piece.at(-1) !== NEWLINE) continue;
      yield Buffer.concat(pieces);
      [pieces, length] = [[], 0];
    }
  }
  if (length > 0) yield Buffer.concat(pieces);
}
