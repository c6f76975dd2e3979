import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { job } from "../engine/support.ts";
import { CRONRIG, makeRig, rigYaml } from "../support/rig.ts";
import { LOCAL, rigAt, sandboxSuite } from "./support/sandbox-suite.ts";

sandboxSuite(() => LOCAL);

test("a command is a program, and never a shell's own word", async () => {
  const rig = await rigAt(LOCAL, [{ command: ["echo", "a\\nb"] }]);
  await rig.fire();
  expect(await rig.transcript()).toBe("a\\nb\n");
});

test("a step's variables act inside the sandbox only", async () => {
  const rig = await rigAt(LOCAL, [{ command: ["true"], env: { LD_DEBUG: "files" } }]);
  await rig.fire();
  expect(await rig.transcript()).toContain("initialize program: true");
  expect(await rig.transcript()).not.toContain("bwrap");
});

test("a lent folder can be read and not changed", async () => {
  const lender = await rigAt(LOCAL, [], { "tools/a": "lent" });
  const tools = `${lender.base}/tools`;
  const site = { ...LOCAL, settings: { runtime: "host", sandbox: { lend: [tools] } } };
  const rig = await rigAt(site, [{ command: ["sh", "-c", `cat ${tools}/a; rm ${tools}/a`] }]);
  expect(await rig.fire()).toMatchObject({ outcome: "failed" });
  expect(await rig.transcript()).toContain("lent");
  expect(await rig.transcript()).toContain("Read-only");
});

test.each([{}, { acp: { text: "hello" } }])(
  "a sandbox that cannot be made says why",
  async (more) => {
    const site = {
      ...LOCAL,
      settings: { runtime: "host", sandbox: { lend: ["/no/such/folder"] } },
    };
    const rig = await rigAt(site, [{ command: ["true"], ...more }]);
    expect(JSON.stringify(await rig.fire())).toMatch(
      /cannot make a sandbox.*no\/such.*sandbox.lend/,
    );
    expect(await rig.remains()).toEqual([]);
  },
);

test("a job in a container leaves the scratch tree of a live agent alone", async () => {
  const script = "until [ -e go ]; do sleep 0.05; done; rm go; cat a > b";
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "docker", sandbox: { type: "bubblewrap" } }),
    "seeds/a": "kept",
    "jobs/agent.yaml": job([{ exec: { command: ["sh", "-c", script] } }], { timeout: "20s" }),
    "jobs/plain.yaml": job([{ done: "ok" }]),
  });
  const running = rig.json("run agent");
  const scratch = join(rig.root, "scratch");
  const work = await vi.waitFor(() => {
    const dir = join(scratch, readdirSync(scratch)[0], "work");
    expect(readdirSync(dir)).toContain("a");
    return dir;
  }, 10_000);
  const apart = ["--map-root-user", "--pid", "--fork", "--mount-proc", process.execPath, CRONRIG];
  const places = ["--rig", rig.dir, "--root", rig.root];
  await execa("unshare", [...apart, "run", "plain", ...places], { env: { HOME: rig.home } });
  writeFileSync(join(work, "go"), "");
  expect(await running).toMatchObject({ outcome: "committed", files: ["b"] });
});
