/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into JSON */
import { cpSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { modelServer, type ScriptedReply } from "../support/model-server.ts";
import { REPOSITORY } from "../support/rig.ts";
import { CACHE, startGitea } from "./support/gitea.ts";
import { issueRig } from "./support/issue-rig.ts";

/** Set where this file runs a second time, with no route out for the harness. */
const IS_CUT_OFF = process.env.CRONRIG_TEST_CUT_OFF === "1";

test("a real harness takes the script's place, by the step's own lines", async () => {
  if (IS_CUT_OFF) return swapAgents();
  const script = 'ip link set lo up && exec npx vitest run --project real "$0"';
  const { exitCode, all } = await execa(
    "unshare",
    ["--net", "sh", "-c", script, import.meta.filename],
    {
      cwd: REPOSITORY,
      env: { CRONRIG_TEST_CUT_OFF: "1" },
      all: true,
      reject: false,
    },
  );
  expect(exitCode, all).toBe(0);
});

async function swapAgents() {
  expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const repo = await gitea.makeRepo({ "README.md": "# Teh app\n" });
  const rig = await issueRig({ type: "gitea", url: gitea.url, name: repo.name }, gitea.token);
  await repo.issue("For the script");
  expect(await rig.poll()).toMatchObject({ outcome: "committed" });

  const turns = [
    calls("read", { path: "README.md" }),
    calls("bash", { command: "sed -i s/Teh/The/ README.md" }),
    calls("write", { path: "docs/new.md", content: "New\n" }),
    streams({ content: "The typo is mended." }, "stop"),
  ];
  const model = await modelServer((_, index) => turns[index]);
  const local = { baseUrl: model.url, api: "openai-completions", apiKey: "MODEL_KEY" };
  rig.write({
    "agents/models.json": JSON.stringify({
      providers: { local: { ...local, models: [{ id: "coder" }] } },
    }),
  });
  const isHarness = (path: string) => !path.includes("@octokit");
  const copying = { recursive: true, verbatimSymlinks: true, filter: isHarness };
  cpSync(join(CACHE, "agents/node_modules"), join(rig.dir, "agents/node_modules"), copying);
  await rig.cli("secret set MODEL_KEY", { input: "the-key-of-the-model" });
  rig.change("jobs/fix.yaml", ({ steps }) => (steps[2] = documentedStep()));

  await repo.issue("Mend the typo", { body: "It is in the heading." });
  const run = await rig.poll();
  expect(run).toMatchObject({ outcome: "committed", reason: null });
  expect(await repo.changes("cronrig-issue-3")).toEqual(["M README.md", "A docs/new.md"]);
  expect(await repo.git("show", "FETCH_HEAD:README.md")).toBe("# The app\n");
  expect((await repo.pulls()).map(({ title }: any) => title)).toEqual([
    "For the script",
    "Mend the typo",
  ]);
  expect(JSON.stringify(model.requests[0].body)).toContain("It is in the heading.");
  expect(JSON.stringify(model.requests[1].body)).toContain("# Teh app");
  expect(model.requests[0].headers.authorization).toBe("Bearer the-key-of-the-model");
  const { journal } = await rig.json(["show", run.id]);
  expect(JSON.stringify(journal)).toContain("The typo is mended.");
}

function documentedStep() {
  const page = readFileSync(join(REPOSITORY, "docs/pull-requests.md"), "utf8");
  return parse(/## A real agent[^]*?```yaml\n([^]*?)```/.exec(page)![1])[0];
}

function calls(name: string, input: object) {
  const call = { name, arguments: JSON.stringify(input) };
  const tool_calls = [{ index: 0, id: `call_${name}`, type: "function", function: call }];
  return streams({ tool_calls }, "tool_calls");
}

function streams(delta: object, finish_reason: string): ScriptedReply {
  const choices = [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason }];
  return (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ id: "1", choices })}\n\ndata: [DONE]\n\n`);
  };
}
