import { Fault } from "../core/errors.ts";
import { own } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { NULL } from "../core/shape.ts";
import { formatBytes, suggest } from "../core/text.ts";
import { secretsOfChannel } from "../rig/channels.ts";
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
    const { channels } = checker.rig;
    const template = checker.at("text").text(args.text);
    const to = checker.at("to").fixed(args.to);
    if (to === undefined) return undefined;
    const channel = own(channels, to);
    if (!channel) {
      const hint = suggest(to, Object.keys(channels));
      return checker.place.at("to").complain(`rig.yaml has no channel "${to}". Add it. ${hint}`);
    }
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
