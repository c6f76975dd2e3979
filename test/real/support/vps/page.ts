import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../../../support/rig.ts";

/** The shell blocks under a heading of docs/deployment.md, up to the next heading. */
export function pageBlocks(heading: string) {
  const page = readFileSync(join(REPOSITORY, "docs/deployment.md"), "utf8");
  const section = page.split(/^#{2,} (?:\d+\. )?/m).find((text) => text.startsWith(`${heading}\n`));
  const blocks = [...(section ?? "").matchAll(/^```sh\n(.*?)^```$/gms)].map((match) => match[1]);
  if (blocks.length === 0) throw new Error(`docs/deployment.md has no commands under "${heading}"`);
  return blocks;
}
