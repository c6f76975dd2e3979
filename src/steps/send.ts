import { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { NULL } from "../core/shape.ts";
import { formatBytes } from "../core/text.ts";
import { secretsOfChannel } from "../rig/channels.ts";
import { checkNamed } from "../rig/named.ts";
import { defineKind } from "./kind.ts";

export const send = defineKind(
  {
    title: "send",
    description: "Stages a message. It goes out after the commit, at least once.",
    type: "object",
    additionalProperties: false,
    required: ["to", "text"],
    properties: {
      to: { type: "string", description: "A name under `channels` in rig.yaml." },
      text: { type: "string", description: "Sent as plain text, in pieces if it is long." },
    },
  },
  (args, checker) => {
    const template = checker.at("text").text(args.text);
    const to = checker.at("to").fixed(args.to);
    if (to === undefined) return undefined;
    const channel = checkNamed("channel", checker.rig.channels, to, checker.place.at("to"));
    if (!channel) return undefined;
    for (const name of secretsOfChannel(channel)) checker.needs.secrets.add(name);
    return {
      shape: NULL,
      run(scope, context) {
        const text = template.render(scope).trimEnd();
        if (text === "") throw new Fault('the message is empty. Guard the step with "if"');
        if (Buffer.byteLength(text) > LIMITS.messageBytes) {
          throw new Fault(`the message is over ${formatBytes(LIMITS.messageBytes)}. Send less`);
        }
        context.send({ to, text });
        context.note(`to ${to}`);
        return null;
      },
    };
  },
);
