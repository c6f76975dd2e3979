import type { Outgoing, Proposal } from "../core/run.ts";
import { diffsOf } from "../report/proposal.ts";
import type { Waiting } from "../store/waiting.ts";
import { diffText, lines, styled, type Text } from "./text.ts";

export function proposalText(proposal: Proposal): Text[] {
  const diffs = diffsOf(proposal).filter(({ diff }) => diff !== "");
  return [...diffs.map(({ diff }) => diffText(diff)), ...proposal.messages.map(messageText)];
}

/** Each line is marked, so that a message cannot pass for anything around it. */
export function messageText({ to, text }: Outgoing): Text {
  return [styled("cyan", `message to ${to}`), "\n", text.replace(/^/gm, "│ ")];
}

export function waitingText(waiting: Waiting): Text {
  const shown = proposalText(waiting);
  return lines([
    ...(shown.length > 0 ? shown : ["It changes no file, and sends nothing."]),
    styled("bold", waiting.question),
  ]);
}

export function howToRule({ id, expires }: Waiting): Text {
  const until = `${expires.slice(0, 16).replace("T", " ")} UTC`;
  return `Until ${until}:\n  cronrig approve ${id}\n  cronrig deny ${id}`;
}
