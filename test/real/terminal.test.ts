import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CRONRIG } from "../support/rig.ts";
import { talkingRig } from "../support/talking-rig.ts";

const PROMPT = "Enter to decide later: ";

function gatedRig() {
  const steps = [
    { write: { path: "post.md", text: "The words\n" } },
    { send: { to: "ops", text: "The message" } },
    { approve: { message: "Publish?" } },
  ];
  return talkingRig({ "jobs/post.yaml": { files: { write: ["post.md"] }, steps } });
}

/** Runs the job on a pseudo-terminal, and types `keys` once it asks. */
function runAtTerminal(rig: Awaited<ReturnType<typeof gatedRig>>, keys: string, redirect = "") {
  const command = `'${process.execPath}' '${CRONRIG}' run post ${redirect}`;
  const child = execa("script", ["-qec", command, "/dev/null"], {
    cwd: rig.dir,
    env: { PATH: process.env.PATH, HOME: rig.home, CRONRIG_ROOT: rig.root, TERM: "xterm" },
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let screen = "";
  child.stdout.on("data", (chunk) => {
    const asked = screen.includes(PROMPT);
    screen += chunk;
    if (!asked && screen.includes(PROMPT)) child.stdin.write(keys);
  });
  return child;
}

test.each([
  ["y\r", 0, "committed"],
  ["n\r", 0, "skipped"],
  ["\r", 4, "waiting"],
  ["yes, but\r", 4, "waiting"],
  ["\x04", 4, "waiting"],
  ["\x03", 130, "waiting"],
])("typing %j exits with %i, and leaves the run %s", async (keys, exit, outcome) => {
  const rig = await gatedRig();
  const { stdout, exitCode } = await runAtTerminal(rig, keys);
  expect(stdout.split(PROMPT)[0]).toMatch(/\+The words[^]*The message/);
  expect([exitCode, (await rig.json("show post")).outcome]).toEqual([exit, outcome]);
  expect([rig.state("post.md"), rig.heard()]).toEqual(
    outcome === "committed" ? ["The words\n", ["The message"]] : [undefined, []],
  );
});

test("a yes that is piped in approves nothing", async () => {
  const rig = await gatedRig();
  rig.write({ yes: "y\n" });
  expect((await runAtTerminal(rig, "", "<yes")).exitCode).toBe(4);
  expect([rig.state("post.md"), rig.heard()]).toEqual([undefined, []]);
});

test.each([
  [{}, true],
  [{ NO_COLOR: "1" }, false],
])("with %o, colour at a terminal is %s", async (env, coloured) => {
  const { dir } = await gatedRig();
  const command = `'${process.execPath}' '${CRONRIG}' validate`;
  const options = {
    cwd: dir,
    env: { PATH: process.env.PATH, TERM: "xterm", ...env },
    extendEnv: false,
  };
  const { stdout } = await execa("script", ["-qec", command, "/dev/null"], options);
  expect(stdout.includes("\x1b[32m")).toBe(coloured);
});
