import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { GLOBAL_OPTIONS, GROUPS } from "../../src/cli/commands.ts";
import { makeRig, REPOSITORY, rigYaml } from "../support/rig.ts";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(REPOSITORY, "docs")).map((name) => `docs/${name}`),
  ...readdirSync(join(REPOSITORY, "templates")).map((name) => `templates/${name}/README.md`),
];

const textOf = (page: string) => readFileSync(join(REPOSITORY, page), "utf8");

/** The YAML blocks whose first line is a comment that names a job, as `[path, text]`. */
function jobsIn(page: string) {
  const blocks = textOf(page).matchAll(/^```ya?ml\n(#.*?(jobs\/[\w-]+\.yaml).*\n[^]*?)^```/gm);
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

test.each(PAGES.filter((page) => textOf(page).includes("```yaml\n# rig.yaml")))(
  "%s has sound settings",
  async (page) => {
    for (const [, block] of textOf(page).matchAll(/^```yaml\n(# rig\.yaml.*\n[^]*?)^```/gm)) {
      const { problems } = await makeRig({ "rig.yaml": { ...rigYaml(), ...parse(block) } }).json(
        "validate",
      );
      expect(problems.filter(({ message }: Error) => !SHOWN_ELSEWHERE.test(message))).toEqual([]);
    }
  },
);

/** A piece of a job may also use the results of steps that it does not show. */
const UNSHOWN_STEP = /is not the id of an earlier step|^(there is no |rig\.yaml has no )/;

test("every other YAML block is a sound piece of a job", async () => {
  const blocks = PAGES.flatMap((page) => [
    ...textOf(page).matchAll(/^```ya?ml\n([^#][^]*?)^```/gm),
  ]);
  const jobs = blocks.map(([, block], index) => {
    const piece = parse(block);
    const whole = Array.isArray(piece) ? { steps: piece } : { steps: [{ done: "ok" }], ...piece };
    return [
      `jobs/piece${index}.yaml`,
      { timeout: "1h", files: { read: ["**"], write: ["**"] }, ...whole },
    ];
  });
  const { problems } = await makeRig(Object.fromEntries(jobs)).json("validate");
  expect(jobs.length).toBeGreaterThan(5);
  expect(problems.filter(({ message }: Error) => !UNSHOWN_STEP.test(message))).toEqual([]);
});

test("every command in a shell block exists, with its options", () => {
  const commands = Object.values(GROUPS).flat();
  const lines = PAGES.flatMap((page) => [
    ...textOf(page).matchAll(/^```(?:sh|console)\n([^]*?)^```/gm),
  ])
    .flatMap(([, block]) => [...block.matchAll(/(?:^|&& |\$ |npx )cronrig ([a-z][^#|&;\n]*)/gm)])
    .map(([, line]) => line.trim().split(/[ =]+/));
  const unknown = lines.filter(([name, ...words]) => {
    const command = commands.find(({ usage }) => usage.split(" ")[0] === name);
    const flags = Object.keys({ ...command?.options, ...GLOBAL_OPTIONS }).map(
      (each) => each.split(" ")[0],
    );
    return !command || words.some((word) => word.startsWith("--") && !flags.includes(word));
  });
  expect(lines.length).toBeGreaterThan(40);
  expect(unknown).toEqual([]);
});

test("every link leads to a page and a heading that exist", () => {
  const anchorsOf = (page: string) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [
      ...textOf(page)
        .replace(/^```[^]*?^```|`[^`\n]*`/gm, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path === "" ? page : join(page, "..", path);
      const sound =
        existsSync(join(REPOSITORY, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return sound ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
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
