import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { modelServer } from "../support/model-server.ts";
import { CRONRIG, makeRig, REPOSITORY, rigYaml, SAYING } from "../support/rig.ts";

const minutely = { schedule: "* * * * *", steps: [{ done: "ok" }] };

/** A line of bash, in which `cronrig` is the built CLI. */
function bash(cwd: string, line: string) {
  const script = `cronrig() { "${process.execPath}" "${CRONRIG}" "$@"; }\n${line}`;
  return execa("bash", ["-o", "pipefail", "-c", script], { cwd, reject: false });
}

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  expect((await makeRig().cli("--version")).stdout).toBe(version);
});

test("a reader that goes away early causes no error", async () => {
  const { dir } = makeRig({ "jobs/a.yaml": minutely });
  const { stdout, stderr, exitCode } = await bash(dir, "cronrig next --count 20000 | head -1");
  expect([stdout.split("\n").length, stderr, exitCode]).toEqual([1, "", 0]);
});

test("a slow reader still gets all of a long result", async () => {
  const { dir } = makeRig({ "jobs/a.yaml": minutely });
  expect((await bash(dir, "cronrig next --count 20000 | (sleep 2; wc -l)")).stdout).toBe("20000");
});

test("Ctrl-C ends a run with 130 and no stack", async () => {
  const server = await modelServer(() => (child.kill("SIGINT"), new Promise(() => undefined)));
  const job = { steps: [{ ask: { text: "Hi", schema: SAYING } }] };
  const child = makeRig({ "rig.yaml": rigYaml(server.url), "jobs/a.yaml": job }).cli("run a");
  const { exitCode, stderr } = await child;
  expect(exitCode).toBe(130);
  expect(stderr).toMatch(/interrupted by SIGINT. Run the same command again to go on$/);
});

test.each([
  ["cronrig", "reh", "rehearse"],
  ["cronrig run", "al", "alpha"],
  ["cronrig run alpha", "--d", "--dry-run"],
  ["cronrig run --rig", "al", ""],
])("bash completes `%s %s`", async (before, word, expected) => {
  const { dir } = makeRig({ "jobs/alpha.yaml": minutely });
  const position = `COMP_WORDS=(${before} ${word}); COMP_CWORD=${before.split(" ").length}`;
  const line = `eval "$(cronrig completion bash)"; ${position}; _cronrig cronrig ${word}; echo "\${COMPREPLY[*]}"`;
  expect((await bash(dir, line)).stdout).toBe(expected);
});
