import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { makeRig, REPOSITORY } from "../support/rig.ts";

const PAGES = ["README.md", ...readdirSync(join(REPOSITORY, "docs")).map((name) => `docs/${name}`)];

/** The YAML blocks whose first line is a comment that names a job, as `[path, text]`. */
function jobsIn(page: string) {
  const text = page.endsWith(".md") ? readFileSync(join(REPOSITORY, page), "utf8") : "";
  const blocks = text.matchAll(/^```ya?ml\n(#.*?(jobs\/[\w-]+\.yaml).*\n[^]*?)^```/gm);
  return [...blocks].map(([, block, path]) => [path, block]);
}

/** A page may name a file, a job or a channel that it does not show. */
const SHOWN_ELSEWHERE = /^(there is no |rig\.yaml has no )/;

test.each(PAGES.filter((page) => jobsIn(page).length > 0))("%s has sound jobs", async (page) => {
  for (const [path, block] of jobsIn(page)) {
    const { problems } = await makeRig({ [path]: block }).json("validate");
    const own = problems.filter(
      ({ message }: { message: string }) => !SHOWN_ELSEWHERE.test(message),
    );
    expect(own).toEqual([]);
  }
});

test("the README's job runs as it is", async () => {
  const rig = makeRig(Object.fromEntries(jobsIn("README.md")));
  expect(await rig.json("run word")).toMatchObject({ outcome: "committed", files: ["words.md"] });
});

test("the reference page is current", async () => {
  const options = { cwd: REPOSITORY, preferLocal: true, reject: false };
  const { stderr, exitCode } = await execa("tsx", ["scripts/reference.ts", "--check"], options);
  expect(exitCode, stderr).toBe(0);
});
