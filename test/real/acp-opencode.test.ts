import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { transcriptOf } from "../acp/journal.ts";
import { CRONRIG, makeRig, REPOSITORY, rigYaml } from "../support/rig.ts";

const TOOLS = join(process.env.CRONRIG_TEST_CACHE ?? "/var/cache/cronrig-test", "acp");
const BUILD = process.arch === "x64" ? "x64-baseline" : process.arch;
const OPENCODE = join(TOOLS, `node_modules/opencode-linux-${BUILD}/bin/opencode`);
const PORT = "8080";

const SETTINGS = {
  model: "local/scripted",
  enabled_providers: ["local"],
  autoupdate: false,
  permission: { edit: "ask", bash: "ask" },
  provider: {
    local: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `http://127.0.0.1:${PORT}/v1` },
      models: { scripted: {} },
    },
  },
};

const CALLS = [
  { name: "write", input: { filePath: "/work/note.md", content: "By the agent\n" } },
  { name: "bash", input: { command: "touch built.md", description: "Build" } },
];

/** The model, cronrig and the agent share a network that has only loopback. */
async function runOpencode(allow: string[]) {
  const exec = {
    command: [OPENCODE, "acp"],
    network: true,
    timeout: "2m",
    env: { OPENCODE_CONFIG: "/agents/opencode.json", OPENCODE_DISABLE_MODELS_FETCH: true },
    acp: { text: "Write a note, then build.", allow },
  };
  const rig = makeRig({
    "rig.yaml": rigYaml(undefined, { runtime: "host", sandbox: { lend: [TOOLS] } }),
    "agents/opencode.json": JSON.stringify(SETTINGS),
    "jobs/work.yaml": { files: { write: ["*.md"] }, steps: [{ exec }] },
  });
  const island = [process.execPath, "--import", "tsx", "test/real/support/acp-island.ts"];
  const run = [process.execPath, CRONRIG, "--rig", rig.dir, "run", "work", "--json"];
  const { stdout } = await execa(
    "unshare",
    ["--net", "--", ...island, PORT, JSON.stringify(CALLS), ...run],
    {
      cwd: REPOSITORY,
      env: { PATH: process.env.PATH, HOME: rig.home, CRONRIG_ROOT: rig.root },
      extendEnv: false,
    },
  );
  return { rig, run: JSON.parse(stdout), transcript: transcriptOf(rig.root) };
}

test.each([
  [["edit", "execute"], ["built.md", "note.md"], /\[allowed edit[^]*\[allowed execute[^]*All done/],
  [["edit"], ["note.md"], /\[allowed edit[^]*\[refused execute/],
  [[], [], /\[refused edit/],
])("opencode, allowed %j, makes %j", async (allow, files, rulings) => {
  const { rig, run, transcript } = await runOpencode(allow);
  expect(transcript).toMatch(rulings);
  expect(run.outcome, run.reason).not.toBe("failed");
  expect(run.files.toSorted()).toEqual(files);
  expect(rig.state("note.md")).toBe(allow.includes("edit") ? "By the agent\n" : undefined);
});
