import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Files, rigYaml } from "../support/rig.ts";
import { rigAt, sandboxSuite, type Site } from "./support/sandbox-suite.ts";
import { BASE_IMAGE, bootVps, until, type Vps } from "./support/vps.ts";
import { dailyAt, initRig, installCronrig } from "./support/vps/rigs.ts";

let vps: Vps;
let docker: Site;
beforeAll(async () => {
  vps = await bootVps();
  await installCronrig(vps);
  docker = {
    shell: vps.user,
    cronrig: "cronrig",
    settings: {},
    expose: (url) => vps.expose(url),
    listTasks: "docker ps --all --quiet",
  };
});
afterAll(() => vps?.dispose());

describe("Docker", () => {
  sandboxSuite(() => docker);

  test("a Dockerfile in the rig is built once, and again when its folder changes", async () => {
    const rig = await rigAt(docker, [{ command: ["cat", "/word"], image: "box/Dockerfile" }], {
      "rig/box/Dockerfile": `FROM ${BASE_IMAGE}\nCOPY word /\nUSER 1234\nENTRYPOINT ["false"]\n`,
      "rig/box/word": "one ",
    });
    await rig.run(`mkdir ${rig.base}/rig/box/folder; ln -s folder ${rig.base}/rig/box/link`);
    for (const word of ["one", "one", "two"]) {
      await rig.run(`echo ${word} >${rig.base}/rig/box/word`);
      expect(await rig.json("run a")).toMatchObject({ outcome: "committed" });
    }
    expect((await rig.transcript()).split("\n").sort()).toEqual(["", "one", "one", "two"]);
    expect(await rig.run("docker images --quiet cronrig-agent | wc -l")).toBe("2");
  });

  test("a build that fails says why", async () => {
    const rig = await rigAt(docker, [{ command: ["id"], image: "box/Dockerfile" }], {
      "rig/box/Dockerfile": `FROM ${BASE_IMAGE}\nCOPY absent /\n`,
    });
    expect(JSON.stringify(await rig.fire())).toMatch(/build of box\/Dockerfile failed.*absent/);
    expect(await rig.remains()).toEqual([]);
  });

  test("a conversation reaches the agent's stdin, and its end is the agent's end", async () => {
    const agent = `readline.createInterface(process.stdin).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      const result = { protocolVersion: 1, sessionId: "one", stopReason: "end_turn" };
      fs.appendFileSync("notes/heard", method + " ");
      console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });
    fs.mkdirSync("notes");`;
    const rig = await rigAt(docker, [{ command: ["node", "-e", agent], acp: { text: "hello" } }]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.state("notes/heard")).toBe("initialize session/new session/prompt ");
    expect(await rig.remains()).toEqual([]);
  });

  test("DOCKER_HOST does not lead it to another daemon", async () => {
    const cronrig = "env DOCKER_HOST=tcp://127.0.0.1:9 cronrig";
    const rig = await rigAt({ ...docker, cronrig }, [{ command: ["id"] }]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
  });

  test("a frozen daemon does not hold the runner, and the sweep clears up later", async () => {
    const step = { command: ["sh", "-c", "echo begun; sleep 600"], timeout: "6s" };
    const rig = await rigAt(docker, [step]);
    const signal = (name: string) =>
      vps.user(`kill -${name} $(cat $XDG_RUNTIME_DIR/docker.pid)`).then(() => undefined);
    const firing = rig.fire();
    await rig.printed("begun");
    await signal("STOP");
    const run = await firing.finally(() => signal("CONT"));
    expect(JSON.stringify(run)).toContain("timeout of 6s");
    await rig.json("sweep");
    expect(await rig.remains("sleep 600")).toEqual([]);
  });
});

async function deployed(name: string, runtime: string, files: Files) {
  const settings = rigYaml(undefined, { name, runtime });
  const rig = await initRig(vps, name, { "rig.yaml": settings, ...files });
  onTestFinished(async () => void (await rig.sh("cronrig uninstall", { reject: false })));
  await rig.setSecret("AGENT_KEY", "the agent's own key");
  await rig.setSecret("FORGE", "planted-token");
  await rig.deploy();
  return rig;
}

test("a real timer starts an agent in a container, and one in bubblewrap", async () => {
  await vps.write(".ssh", { id_ed25519: "planted-token" });
  const search = `echo $AGENT_KEY; echo done >note.md
    cat /proc/[0-9]*/environ /home/*/.ssh/* /home/*/.config/cronrig/*/secrets/*; true`;
  const job = {
    schedule: dailyAt(1.5),
    files: { write: ["note.md"] },
    steps: [{ exec: { command: ["sh", "/agents/search.sh"], secrets: ["AGENT_KEY"] } }],
  };
  const files = { "jobs/agent.yaml": job, "agents/search.sh": search };
  const rigs = [await deployed("boxed", "docker", files), await deployed("bare", "host", files)];

  for (const rig of rigs) {
    await rig.outcome("agent", "committed", 130_000);
    const timer = `systemctl --user show --value -p LastTriggerUSec ${rig.unit("agent")}.timer`;
    expect((await rig.sh(timer)).stdout).toMatch(/\d\d:\d\d:\d\d/);
    expect((await rig.sh(`cat ${rig.root}/state/note.md`)).stdout).toBe("done");
    const { stdout } = await rig.sh("cronrig show agent");
    expect(stdout).toContain("[AGENT_KEY]");
    expect(stdout).not.toContain("planted-token");
    expect((await rig.sh(`ls -A ${rig.root}/scratch; docker ps --all --quiet`)).stdout).toBe("");
  }
});

test("the container of a killed unit is ended with nobody's help", async () => {
  const steps = [{ exec: { command: ["sleep", "600"] } }];
  const job = { schedule: dailyAt(0), retry: { attempts: 1 }, steps };
  const rig = await deployed("killed", "docker", { "jobs/agent.yaml": job });
  const containers = async () => (await rig.sh("docker ps --all --format '{{.State}}'")).stdout;
  await until("the container", async () => (await containers()) === "running");
  await rig.sh(`systemctl --user kill --signal KILL ${rig.unit("agent")}.service`);
  const scratch = async () => (await rig.sh(`ls -A ${rig.root}/scratch`)).stdout;
  await until("the sweep", async () => (await scratch()) === "");
  expect(await containers()).toBe("");
});
