import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_DIR } from "../../src/core/package.ts";

const RULE = "-".repeat(80);

/** The notices of every library that one of the bundled files belongs to. */
export function licencesOf(inputs: string[]): string {
  const folders = inputs.flatMap((path) => packageOf(path) ?? []);
  const notices = new Set([...new Set(folders)].map((at) => noticeOf(join(PACKAGE_DIR, at))));
  const parts = ["cronrig includes these libraries.", ...[...notices].sort()];
  return `${parts.join(`\n\n${RULE}\n`)}\n`;
}

/** Code that a library has copied into its own folder, with no manifest, is under its notice. */
function packageOf(path: string): string | undefined {
  const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
  if (folder === undefined || existsSync(join(PACKAGE_DIR, folder, "package.json"))) return folder;
  return packageOf(folder.slice(0, folder.lastIndexOf("node_modules")));
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  return [`${name} ${version} (${license ?? "see below"})`, ...files.sort().map(read)].join("\n\n");
}
