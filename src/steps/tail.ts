import { LIMITS } from "../core/limits.ts";
import { NUMBER, objectOf, TEXT } from "../core/shape.ts";
import { formatBytes } from "../core/text.ts";
import { dayOf } from "../logs/day.ts";
import type { Cursor } from "../logs/follow.ts";
import { cleanPath } from "../policy/path.ts";
import { checkNamed } from "../rig/named.ts";
import { defineKind } from "./kind.ts";

const MAX_BYTES = 256 * 1024;
const LOST =
  "was cut or rotated out of sight, so lines may have been missed. " +
  "Keep the last rotated file beside it, plain or as .gz";

export const tail = defineKind(
  {
    title: "tail",
    description:
      "Reads the lines that a log has gained since the last commit, across rotation. Gives " +
      "`{text, behind}`, where `behind` is the bytes left for the next run.",
    type: "object",
    additionalProperties: false,
    required: ["mount", "path"],
    properties: {
      mount: { type: "string", description: "A name under `mounts` in rig.yaml." },
      path: { type: "string", description: "The live log, within that folder." },
      max_bytes: {
        type: "integer",
        minimum: 16,
        maximum: LIMITS.promptBytes,
        default: MAX_BYTES,
        description: "The most for one run. The very first run starts this far from the end.",
      },
    },
  },
  (args, checker) => {
    const { mount, max_bytes: maxBytes = MAX_BYTES } = args;
    const template = checker.at("path").text(args.path);
    const known = checker.at("path").foresee(template);
    if (known !== undefined) checker.place.at("path").attempt(() => cleanPath(known));
    const folder = checkNamed("mount", checker.rig.mounts, mount, checker.place.at("mount"));
    if (folder === undefined) return undefined;
    checker.needs.mounts.add(folder);
    return {
      shape: objectOf({ text: TEXT, behind: NUMBER }),
      async run(scope, context) {
        const path = cleanPath(template.render(scope));
        const name = `${mount}/${path}`;
        const day = dayOf(path);
        const log = day === undefined ? name : name.replaceAll(day, "*");
        const from = context.bookmarks.cursor(log) as (Cursor & { day?: string }) | null;
        // As for a slot that is made up late: that day's lines come before the cursor's own.
        if (day !== undefined && day < (from?.day ?? day)) return { text: "", behind: 0 };
        // The log grows meanwhile, so only the journal can give a second attempt the same text.
        const followed = await context.once([name, from, maxBytes], async () => {
          const { follow } = await import("../logs/follow.ts");
          const found = await follow(folder, path, from, maxBytes);
          return { ...found, text: context.outside.secrets.mask(found.text) };
        });
        const { text, cursor, behind, lost } = followed;
        context.bookmarks.moveCursor(log, day === undefined ? cursor : { ...cursor, day });
        // The cursor moves on only with the next line, so the loss is told then, and only once.
        if (lost && text !== "") context.warn(`${name} ${LOST}`);
        // A backlog that one more run cannot clear may grow until rotation takes it away.
        if (behind > maxBytes) {
          const advice = "Raise max_bytes, or run the job more often";
          context.warn(`${name} has ${formatBytes(behind)} still unread. ${advice}`);
        }
        const left = behind > 0 ? `, ${formatBytes(behind)} left for later` : "";
        context.note(`${name}: ${formatBytes(Buffer.byteLength(text))}${left}`);
        return { text, behind };
      },
    };
  },
);
