import { expect, test } from "vitest";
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
