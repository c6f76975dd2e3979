import type { Channel } from "../core/channel.ts";
import { withDeadline } from "../core/deadline.ts";
import { formatDuration, parseDuration, SECOND_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import { own } from "../core/json.ts";
import { CHANNEL } from "../rig/rig-format.ts";
import { tryLock } from "../store/lock.ts";
import {
  isHeld,
  type Letter,
  namesIn,
  moveLetter,
  type Queued,
  readQueued,
  removeLetter,
  track,
} from "../store/outbox.ts";
import type { Parts } from "./parts.ts";

const SEND_TIMEOUT_MS = 20 * SECOND_MS;
/** A rate limit up to this long is waited out on the spot, a few times. The sweep has the rest. */
const LONGEST_WAIT_MS = 5 * SECOND_MS;
const MOST_WAITS = 3;
/** An agent's work is worth more tries than a chat message. */
const PULL_REQUESTS = { expires: "7d" };

/** Sends what is in the outbox, in order for each channel, and counts what went. */
export async function deliver(parts: Parts, wanted: (letter: Letter) => boolean): Promise<number> {
  const { root } = parts;
  const stalled = new Set<string>();
  let sent = 0;
  for (const name of namesIn(root, "outbox")) {
    const letter = readIfSound(parts, name);
    if (!letter || isHeld(root, letter) || !wanted(letter)) continue;
    const release = tryLock(root, `@${name}`);
    try {
      // Another process may have sent it since it was listed.
      const queued = readQueued(root, "outbox", name);
      if (release && !queued) continue;
      const fate = release && queued ? await attend(parts, queued, stalled) : "later";
      if (fate === "later") stalled.add(letter.to);
      if (fate === "sent") sent += 1;
    } finally {
      release?.();
    }
  }
  return sent;
}

/** A damaged message stays where it is, for `status` to report, and holds up no other. */
function readIfSound(parts: Parts, name: string): Letter | undefined {
  try {
    return readQueued(parts.root, "outbox", name)?.letter;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    parts.progress({ type: "notice", message: error.message });
    return undefined;
  }
}

async function attend(
  parts: Parts,
  queued: Queued,
  stalled: Set<string>,
): Promise<"sent" | "later" | "never"> {
  const { root, rig, clock, secrets } = parts;
  const { name, letter, tracking } = queued;
  const giveUp = (error: string): "never" => {
    track(root, name, { ...tracking, error });
    moveLetter(root, name, "outbox", "undelivered");
    parts.progress({ type: "notice", message: `a message to ${letter.to} was given up: ${error}` });
    return "never";
  };

  const settings = letter.pull
    ? own(rig.repos, letter.to) && PULL_REQUESTS
    : own(rig.channels, letter.to);
  if (!settings) return giveUp(`rig.yaml no longer has "${letter.to}"`);
  const lifeMs = parseDuration(settings.expires ?? CHANNEL.properties.expires.default);
  if (clock.now() - (tracking.renewedMs ?? Date.parse(letter.at)) > lifeMs) {
    return giveUp(
      `it went stale after ${formatDuration(lifeMs)}${tracking.error ? `: ${tracking.error}` : ""}`,
    );
  }
  if (stalled.has(letter.to) || clock.now() < (tracking.notBeforeMs ?? 0)) return "later";

  let channel: Channel | undefined;
  try {
    channel = await parts.channel(letter.to);
    await sendPieces(parts, channel, queued);
    removeLetter(root, "outbox", name);
    return "sent";
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const words = secrets.maskError(error.message);
    // A secret that is not set yet is no refusal by the service.
    if (channel && !error.passing) return giveUp(words);
    track(root, name, {
      ...tracking,
      error: words,
      notBeforeMs: clock.now() + (error.retryAfterMs ?? 0),
    });
    parts.progress({
      type: "notice",
      message: `a message to ${letter.to} will be tried again: ${words}`,
    });
    return "later";
  }
}

async function sendPieces(
  parts: Parts,
  channel: Channel,
  { name, letter, tracking }: Queued,
): Promise<void> {
  const pieces = channel.split(letter.text);
  const { rig, job, run, event, pull, at } = letter;
  const { timeoutMs = SEND_TIMEOUT_MS } = channel;
  const late = (): Fault =>
    new Fault(`no answer in ${formatDuration(timeoutMs)}`, { passing: true });
  for (let waits = 0; tracking.piecesSent < pieces.length;) {
    const index = tracking.piecesSent;
    const key = index === 0 ? letter.key : `${letter.key}-${index + 1}`;
    const message = {
      key,
      rig,
      job,
      run,
      text: pieces[index] ?? "",
      event,
      ...(pull && { pull, at }),
    };
    try {
      await withDeadline(parts.signal, timeoutMs, late, (signal) => channel.send(message, signal));
    } catch (error) {
      const waitMs = error instanceof Fault && error.passing ? error.retryAfterMs : undefined;
      waits += 1;
      if (waitMs === undefined || waitMs > LONGEST_WAIT_MS || waits > MOST_WAITS) throw error;
      await parts.clock.sleep(waitMs, parts.signal);
      continue;
    }
    waits = 0;
    tracking.piecesSent += 1;
    if (tracking.piecesSent < pieces.length) track(parts.root, name, tracking);
  }
}
