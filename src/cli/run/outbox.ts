import { UsageError } from "../../core/errors.ts";
import { clip, oneLine, plural, suggest } from "../../core/text.ts";
import { isHeld, listTray, moveLetter, removeLetter, track } from "../../store/outbox.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";

const ACTIONS = ["list", "retry", "drop"];

export default function (
  session: Session,
  { action = "list", name }: { action?: string; name?: string },
): Result {
  if (!ACTIONS.includes(action)) {
    throw new UsageError(`outbox needs an action first. ${suggest(action, ACTIONS)}`);
  }
  const { root, clock } = session.deployed;
  const all = (["outbox", "undelivered"] as const).flatMap((tray) =>
    listTray(root, tray).map((queued) => ({ tray, ...queued })),
  );
  if (action === "list") {
    const json = all.map(({ tray, name, letter, tracking }) => {
      const state = tray === "undelivered" ? tray : isHeld(root, letter) ? "held" : "queued";
      return { name, state, ...letter, error: tracking.error ?? null };
    });
    const rows = json.map(({ name, state, to, text, error }) => [
      name,
      state,
      to,
      clip(oneLine(text), 40),
      styled("red", oneLine(error ?? "")),
    ]);
    return { json, text: rows.length > 0 ? table(rows) : "Every message has been delivered." };
  }

  // Without a name, only what has been given up is touched.
  const chosen = all.filter((each) =>
    name === undefined ? each.tray === "undelivered" : each.name === name,
  );
  if (name !== undefined && chosen.length === 0) {
    throw new UsageError(`there is no message "${name}". List them with: cronrig outbox`);
  }
  for (const { tray, name, tracking } of chosen) {
    if (action === "drop") {
      removeLetter(root.claim(), tray, name);
    } else {
      track(root.claim(), name, { piecesSent: tracking.piecesSent, renewedMs: clock.now() });
      moveLetter(root, name, "undelivered", "outbox");
    }
  }
  const count = plural(chosen.length, "message");
  return {
    json: { messages: chosen.map((each) => each.name) },
    text: action === "drop" ? `Dropped ${count}.` : `Queued ${count} for the next sweep.`,
  };
}
