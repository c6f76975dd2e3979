import { existsSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../core/limits.ts";
import { NUMBER, objectOf, TEXT } from "../core/shape.ts";
import { formatBytes } from "../core/text.ts";
import type { Cursor } from "../logs/follow.ts";
import { cleanPath } from "../policy/path.ts";
import { checkNamed } from "../rig/named.ts";
import type { StepContext } from "./context.ts";
import { defineKind } from "./kind.ts";
import { daysOf } from "./tail-days.ts";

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
        const { text, behind } = await readNew({ mount, folder, maxBytes }, path, context);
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

interface Source {
  mount: string;
  folder: string;
  maxBytes: number;
}

async function readNew(
  source: Source,
  path: string,
  context: StepContext,
): Promise<{ text: string; behind: number }> {
  const { mount, folder, maxBytes } = source;
  const { bookmarks, outside } = context;
  const days = daysOf(mount, path, bookmarks);
  let [text, behind] = ["", 0];
  let lost: string | undefined;
  for (const [index, file] of days.paths.entries()) {
    const name = `${mount}/${file}`;
    const from = bookmarks.cursor(name) as Cursor | null;
    // The log grows meanwhile, so only the journal can give a second attempt the same text.
    const found = await context.once([name, from, maxBytes], async () => {
      // A day on which nothing was logged has no file.
      if (days.paths.length > 1 && !existsSync(join(folder, file))) return null;
      const { follow, START } = await import("../logs/follow.ts");
      const followed = await follow(folder, file, from ?? (index > 0 ? START : null), maxBytes);
      return { ...followed, text: outside.secrets.mask(followed.text) };
    });
    if (found ? found.lost : from) lost = name;
    if (!found) continue;
    if (behind > 0 || (text !== "" && Buffer.byteLength(text + found.text) > maxBytes)) {
      behind += Buffer.byteLength(found.text) + found.behind;
      continue;
    }
    [text, behind] = [text + found.text, found.behind];
    bookmarks.moveCursor(name, found.cursor);
    days.stopAt(file);
  }
  // The cursor moves on only with the next line, so the loss is told then, and only once.
  if (lost !== undefined && text !== "") context.warn(`${lost} ${LOST}`);
  return { text, behind };
}
