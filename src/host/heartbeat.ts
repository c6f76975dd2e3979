import type { SecretRef } from "../core/channel.ts";
import { withDeadline } from "../core/deadline.ts";
import { SECOND_MS } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import type { Parts } from "../engine/parts.ts";
import { visit } from "../http/redirects.ts";

const TIMEOUT_MS = 15 * SECOND_MS;

/** A dead box sends no alert, so an outside monitor must notice that these have stopped. */
export async function beat(parts: Parts, address: string | SecretRef): Promise<void> {
  const { http, secrets } = parts;
  try {
    const url = typeof address === "string" ? address : secrets.get(address.secret);
    const { status } = await withDeadline(
      parts.signal,
      TIMEOUT_MS,
      () => new Fault("no answer"),
      (signal) => visit(http, { url, signal, privateHeaders: {}, permit: () => undefined }),
    );
    if (status >= 300) throw new Fault(`the monitor answered ${status}`);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    parts.progress({
      type: "notice",
      message: `the heartbeat failed: ${secrets.maskError(error.message)}`,
    });
  }
}
