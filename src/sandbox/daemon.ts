// What can go wrong in talking to Docker.
import { withDeadline } from "../core/deadline.ts";
import { formatDuration } from "../core/duration.ts";
import { codeOf, Fault, messageOf } from "../core/errors.ts";

const ANSWER_MS = 60_000;

/** A frozen daemon accepts a request and never answers it. */
export function answer<Reply>(
  request: Promise<Reply>,
  { limitMs = ANSWER_MS, signal = new AbortController().signal } = {},
): Promise<Reply> {
  // It may fail after the wait for it has ended.
  request.catch(() => undefined);
  const late = (): Fault =>
    new Fault(
      `Docker gave no answer in ${formatDuration(limitMs)}. Run: systemctl --user restart docker`,
      { general: true, passing: true },
    );
  return withDeadline(signal, limitMs, late, (deadline) => {
    return new Promise((resolve, reject) => {
      deadline.addEventListener("abort", () => reject(deadline.reason as Error));
      request.then(resolve, reject);
    });
  });
}

/** Words the daemon's refusal, or its going away, for the operator. Other errors pass through. */
export function dockerFault(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const wentAway = "address" in error || ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");
  if (!wentAway && !("statusCode" in error)) return error;
  return new Fault(`Docker failed: ${messageOf(error).trim()}`, {
    general: true,
    passing: wentAway,
  });
}
