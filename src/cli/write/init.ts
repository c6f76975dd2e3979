import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { PUBLISHED_SCHEMAS } from "../../check/formats.ts";
import { UsageError } from "../../core/errors.ts";
import { prettyJson } from "../../core/json.ts";
import { PACKAGE_DIR } from "../../core/package.ts";
import { suggest } from "../../core/text.ts";
import { listSources } from "../../rig/source.ts";
import { findZone } from "../../schedule/zone.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

const TEMPLATES = join(PACKAGE_DIR, "templates");

export default function (session: Session, input: { dir?: string; template?: string }): Result {
  const { template = "starter" } = input;
  const known = readdirSync(TEMPLATES);
  if (!known.includes(template)) {
    throw new UsageError(`there is no template "${template}". ${suggest(template, known)}`);
  }
  const dir = input.dir === undefined ? session.rigDir : resolve(input.dir);
  const name = rigName(dir);
  const files = filesOf(template, name);
  // A README that is already there is the project's own, and the rig works without ours.
  const wanted = files.filter(({ path }) => path !== "README.md" || !existsSync(join(dir, path)));
  const taken = wanted.find(({ path }) => existsSync(join(dir, path)));
  if (taken) {
    throw new UsageError(
      `${join(dir, taken.path)} exists. Choose another folder; nothing was made`,
    );
  }
  for (const { path, content, mode } of wanted) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content, { mode, flag: "wx" });
  }

  const there = relative(".", dir);
  const job = basename(
    files.find(({ path }) => /^jobs\/.*\.yaml$/.test(path))?.path ?? "",
    ".yaml",
  );
  return {
    json: { rig: dir, name, files: wanted.map(({ path }) => path) },
    text: lines([
      `Made the rig "${name}" in ${dir}. Next:`,
      ...(there === "" ? [] : [`  cd ${/^[\w./-]+$/.test(there) ? there : JSON.stringify(there)}`]),
      template === "starter" ? `  cronrig run ${job}` : "  cat README.md",
      "  cronrig rehearse --days 7",
    ]),
  };
}

function filesOf(
  template: string,
  name: string,
): { path: string; content: string; mode?: number }[] {
  const zone = findZone(Intl.DateTimeFormat().resolvedOptions().timeZone ?? "") ?? "UTC";
  const copies = listSources(TEMPLATES, template).map((path) => {
    const source = join(TEMPLATES, template, path);
    const text = readFileSync(source, "utf8");
    const content =
      path === "rig.yaml"
        ? text
            .replace(/^name: \S+/m, `name: ${name}`)
            .replace(/^timezone: \S+/m, `timezone: ${zone}`)
        : text;
    return { path, content, mode: statSync(source).mode };
  });
  const schemas = Object.entries(PUBLISHED_SCHEMAS).map(([file, schema]) => ({
    path: `.schema/${file}`,
    content: prettyJson(schema),
  }));
  return [...copies, ...schemas];
}

/** The folder's name, as far as a rig's name can hold it. YAML must read it as text. */
function rigName(dir: string): string {
  const words = basename(dir).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const name = (words.match(/[a-z0-9]+/g) ?? []).join("-");
  return (/^(?!(true|false|null)$)[a-z]/.test(name) ? name : `rig-${name}`)
    .slice(0, 40)
    .replace(/-$/, "");
}
