/* eslint-disable @typescript-eslint/no-explicit-any -- tests look freely into JSON output */
// What every back end of `exec` must do. The agents here need only Node, `sh` and the few
// utilities of the VPS's base image.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { CRONRIG, type Files, rigYaml, SAYING } from "../../support/rig.ts";
import { until } from "./vps/until.ts";

/** A machine on which cronrig has one back end to use. */
export interface Site {
  /** Runs a bash script as the runner's user. Its `ps` must see the agents' processes. */
  shell(script: string, options: { input?: string; reject: boolean }): Promise<{ stdout: string }>;
  /** The shell words that start the built CLI. */
  cronrig: string;
  /** Added to rig.yaml. */
  settings: object;
  /** Rigs, roots and home folders are made below this. Default: /tmp. */
  folder?: string;
  /** A URL on the test's loopback, as an agent with `network` reaches it. */
  expose(url: string): Promise<string>;
  /** A script that prints the containers or batch jobs that exist, if the back end has such. */
  listTasks?: string;
}

/** This machine, with bubblewrap. */
export const LOCAL: Site = {
  shell: (script, { input = "", reject }) =>
    execa("bash", ["-euo", "pipefail", "-c", script], { input, reject }),
  cronrig: `'${process.execPath}' '${CRONRIG}'`,
  settings: { runtime: "host" },
  expose: (url) => Promise.resolve(url),
};

const KEY = "sk/agent+key <4f9a>";
const PLANTED = "planted-token-7c1e";
const NOW = "2027-03-01T07:00:30Z";

const sh = (script: string, more: object = {}) => ({ command: ["sh", "-c", script], ...more });
const node = (script: string, more: object = {}) => ({ command: ["node", "-e", script], ...more });

/** A rig whose job "a" has these steps, each an `exec` unless it has an id. */
export async function rigAt(site: Site, steps: object[], files: Files = {}) {
  const run = async (script: string, input?: string) =>
    (await site.shell(script, { input, reject: true })).stdout;
  const base = await run(`mktemp -d '${site.folder ?? "/tmp"}/cronrig-test-XXXXXX'`);
  onTestFinished(async () => void (await run(`chmod -R u+rwx ${base}; rm -rf ${base}`)));

  const job = {
    schedule: "0 7 * * *",
    files: { read: ["notes/**"], write: ["notes/**"] },
    steps: steps.map((step) => ("id" in step ? step : { exec: step })),
  };
  const all: Files = {
    "rig/rig.yaml": rigYaml(undefined, site.settings),
    "rig/jobs/a.yaml": job,
    "home/.config/cronrig/test/secrets/AGENT_KEY": KEY,
    ...files,
  };
  const writes = Object.entries(all).map(([path, content]) => {
    const raw = typeof content === "string" || Buffer.isBuffer(content);
    const base64 = Buffer.from(raw ? content : stringify(content)).toString("base64");
    const mode = path.startsWith("rig/agents/") ? 755 : 644;
    return `install -D -m ${mode} <(base64 -d <<<'${base64}') '${base}/${path}'`;
  });
  await run("bash -e", writes.join("\n"));

  async function json(line: string): Promise<any> {
    const script = `cd ${base}/rig; echo $$ >../pid
      export HOME=${base}/home CRONRIG_ROOT=${base}/root CRONRIG_NOW=${NOW} RUNNER_TOKEN=${PLANTED}
      exec ${site.cronrig} ${line} --json 2>&1`;
    const { stdout } = await site.shell(script, { reject: false });
    const start = stdout.search(/^[{[]/m);
    return start < 0 ? stdout : JSON.parse(stdout.slice(start));
  }

  /** The text of the files at or under a path of the root. */
  const textOf = (path: string) =>
    run(`find ${base}/root/${path} -type f -exec cat {} + 2>/dev/null || true`);

  async function transcript() {
    const journal = await textOf("runs -name '*.jsonl'");
    const lines = journal.split("\n").filter((line) => line.endsWith("}"));
    const entries = lines.map((line) => JSON.parse(line));
    return entries.map((entry) => (entry.type === "transcript" ? entry.text : "")).join("");
  }

  return {
    base,
    run,
    json,
    textOf,
    transcript,
    fire: () => json("fire a"),
    state: (path: string) => textOf(`state/${path}`),
    printed: (text: string) => until(text, async () => (await transcript()).includes(text)),
    signal: (name: string) => run(`kill -${name} $(cat ${base}/pid)`),
    /** Scratch trees, containers or batch jobs, and processes whose command line has `mark`. */
    async remains(mark = base) {
      const processes = (await run("ps -ww -eo args")).split("\n");
      const others = await run(`ls -A ${base}/root/scratch || true; ${site.listTasks ?? ""}`);
      return [...processes.filter((line) => line.includes(mark)), ...others.split("\n")].filter(
        Boolean,
      );
    },
  };
}

/** A command that outlasts any test, and that `ps` shows for no other. */
function longSleep() {
  return `sleep 600.${randomInt(1e8, 1e9)}`;
}

/** Declares the tests. `site` is first called inside one, so a `beforeAll` can make it. */
export function sandboxSuite(site: () => Site) {
  const rigWith = (steps: object[], files?: Files) => rigAt(site(), steps, files);

  test("an agent's changes are staged: new, changed, deleted and binary", async () => {
    const first = sh("mkdir notes; for name in old gone same; do echo $name >notes/$name; done");
    const edit = `#!/bin/sh
      cat notes/old; echo more >>notes/old; rm notes/gone; mkdir notes/a; echo 新 >'notes/a/新 b'
      printf '\\000\\377\\376\\r\\n' >notes/bytes; echo scrap >/tmp/scrap`;
    const list = { path: "notes/list", text: "{{#each made.files}}{{this}},{{/each}}" };
    const rig = await rigWith(
      [first, { id: "made", exec: { command: ["edit"] } }, { id: "list", write: list }],
      { "rig/agents/edit": edit },
    );
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.transcript()).toBe("old\n");
    expect(await rig.state("notes/old")).toBe("old\nmore");
    expect(await rig.state("notes/a")).toBe("新");
    expect(await rig.run(`od -An -tx1 ${rig.base}/root/state/notes/bytes`)).toBe(" 00 ff fe 0d 0a");
    expect(await rig.run(`ls ${rig.base}/root/state/notes`)).toBe("a\nbytes\nlist\nold\nsame");
    expect(await rig.state("notes/list")).toBe("notes/a/新 b,notes/bytes,notes/old,notes/gone,");
    expect(await rig.remains()).toEqual([]);
  });

  test("the context comes as an argument and as a file, and a typed result goes back", async () => {
    const task = "a 'b' \"c\" $HOME `id` \\n {context}\n新";
    const script = `const { readFileSync, writeFileSync } = require("fs");
      const given = process.argv[1].replace("json=", "");
      if (given !== readFileSync(process.env.CRONRIG_CONTEXT, "utf8")) process.exit(9);
      const { task, run } = JSON.parse(given);
      writeFileSync(process.env.CRONRIG_RESULT, JSON.stringify({ text: run + task }));`;
    const command = ["node", "-e", script, "json={context}"];
    const rig = await rigWith([
      { id: "said", exec: { command, context: { task }, schema: SAYING } },
      { id: "keep", write: { path: "notes/said", text: "{{said.result.text}}" } },
    ]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.state("notes/said")).toBe(`a/2027-03-01T0700+0000${task}`);
  });

  test("it has the named secrets, closed stdin, and no home or other process", async () => {
    const script = `const fs = require("fs");
      const attempt = (work) => { try { work(); return true; } catch { return false; } };
      const writable = (dir) => attempt(() => fs.writeFileSync(dir + "/probe", ""));
      console.log(JSON.stringify({
        env: process.env,
        stdin: fs.readFileSync(0, "utf8"),
        home: fs.readdirSync(process.env.HOME),
        work: fs.readdirSync("."),
        processes: fs.readdirSync("/proc").filter(Number).length,
        writable: ["/", "/usr", "/etc", "/agents", "/tmp"].filter(writable),
        capabilities: /CapEff:\\s*(\\w+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1],
      }));`;
    const rig = await rigWith([node(script, { secrets: ["AGENT_KEY"], env: { MODE: "a b\nc" } })], {
      "rig/agents/tool": "",
      "home/.config/cronrig/test/secrets/OTHER_KEY": PLANTED,
    });
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    const { env, ...seen } = JSON.parse(await rig.transcript());
    const ofShellOrDocker = { PWD: undefined, HOSTNAME: undefined, SHLVL: undefined, _: undefined };
    expect({ ...env, ...ofShellOrDocker }).toEqual({
      AGENT_KEY: "[AGENT_KEY]",
      MODE: "a b\nc",
      HOME: "/tmp",
      PATH: expect.stringMatching(/^\/agents:/),
      CRONRIG_CONTEXT: "/io/context.json",
      CRONRIG_RESULT: "/io/result.json",
    });
    // Itself, and the first process, which waits for it.
    expect(seen).toEqual({
      stdin: "",
      home: [],
      work: [],
      processes: 2,
      writable: ["/tmp"],
      capabilities: "0000000000000000",
    });
  });

  test("it has no network unless the step says so", async () => {
    const paths: unknown[] = [];
    const server = createServer((request, reply) => reply.end(`${paths.push(request.url)}`));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const url = await site().expose(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    const get = (path: string) =>
      `fetch("${url}/${path}").then((reply) => reply.status, () => "unreachable").then(String).then(console.log)`;
    const rig = await rigWith([node(get("closed")), node(get("open"), { network: true })]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.transcript()).toBe("unreachable\n200\n");
    expect(paths).toEqual(["/open"]);
  });

  test.each([false, true])("planted tokens cannot be read (network: %s)", async (network) => {
    const planted = ["home/.ssh/id_ed25519", "home/.config/cronrig/test/secrets/FORGE", "rig/.env"];
    // The one in agents/ is meant to be found, and shows that the search works.
    const search = `#!/bin/sh
      base=$(cat /agents/base)
      env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline ~/.ssh/* /agents/lent
      for path in ${planted.join(" ")}; do cat "$base/$path" /proc/[0-9]*/root"$base/$path"; done
      ls "$base/home" "$base/root/runs" && echo visible
      true`;
    const rig = await rigWith([{ command: ["search"], network }], {
      ...Object.fromEntries(planted.map((path) => [path, PLANTED])),
      "rig/agents/search": search,
      "rig/agents/lent": "meant to be found",
    });
    await rig.run(`echo ${rig.base} >${rig.base}/rig/agents/base`);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    const transcript = await rig.transcript();
    expect(transcript).toContain("meant to be found");
    expect(transcript).toContain(`${rig.base}/home/.ssh/id_ed25519: No such file`);
    expect(transcript).not.toMatch(new RegExp(`${PLANTED}|visible`));
  });

  const escaped = `JSON.stringify({ text: process.env.AGENT_KEY }).replace("/", "\\\\/")`;
  test.each([
    ["its result", sh(`echo '{"text": "'$AGENT_KEY'"}' >$CRONRIG_RESULT`)],
    ["its result", node(`fs.writeFileSync(process.env.CRONRIG_RESULT, ${escaped})`)],
    ["notes/key", sh(`mkdir notes; printf '\\377%s' "$AGENT_KEY" >notes/key`)],
    ["a file's name", sh(`mkdir -p notes/sk; echo >"notes/$AGENT_KEY"`)],
  ])("a secret in %s is refused", async (where, step) => {
    const rig = await rigWith([{ ...step, secrets: ["AGENT_KEY"] }]);
    const run = await rig.fire();
    expect(run).toMatchObject({ outcome: "failed" });
    expect(JSON.stringify(run)).toContain(`a secret's value in ${where}`);
    expect(await rig.textOf(".")).not.toContain("4f9a");
    expect(await rig.remains()).toEqual([]);
  });

  test("a transcript is masked, even piece by piece, and keeps its start and end", async () => {
    const script = `const key = process.env.AGENT_KEY;
      const print = (text) => new Promise((done) => process.stdout.write(text, done));
      (async () => {
        for (const letter of key + " " + encodeURIComponent(key) + "\\n") {
          await print(letter);
          await new Promise((done) => setTimeout(done, 5));
        }
        for (let line = 0; line < 20000; line++) await print("x".repeat(999) + "\\n");
        await print("last " + key);
      })();`;
    const rig = await rigWith([node(script, { secrets: ["AGENT_KEY"] })]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    const transcript = await rig.transcript();
    expect(transcript.slice(0, 25)).toBe("[AGENT_KEY] [AGENT_KEY]\nx");
    expect(transcript.slice(-18)).toBe("x\nlast [AGENT_KEY]");
    expect(/\[[\d,]+ characters left out\]/.test(transcript)).toBe(true);
    expect(transcript.length).toBeLessThan(257 * 1024);
    expect((await rig.textOf(".")).includes("4f9a")).toBe(false);
  });

  test.each([
    ["exits with an error", "SLEEP & echo oops >&2; exit 3", /exited with 3: .*oops/],
    ["hangs", "SLEEP", /timeout of 5s/],
    ["ignores SIGTERM", "trap '' TERM INT HUP; SLEEP & while :; do SLEEP; done", /timeout of 5s/],
  ])("one that %s fails, and only its transcript remains", async (_, script, problem) => {
    const sleep = longSleep();
    const start = "echo begun; mkdir notes; echo half >notes/half";
    const rig = await rigWith([
      sh(`${start}; ${script.replaceAll("SLEEP", sleep)}`, { timeout: "5s" }),
    ]);
    const run = await rig.fire();
    expect(run).toMatchObject({ outcome: "failed", attempts: 1 });
    expect(JSON.stringify(run)).toMatch(problem);
    expect(await rig.transcript()).toContain("begun\n");
    expect(await rig.state(".")).toBe("");
    expect(await rig.remains(sleep)).toEqual([]);
  });

  test("a child that is left running, in a session of its own, ends with the agent", async () => {
    const sleep = longSleep();
    const options = `{ detached: true, stdio: "inherit" }`;
    const script = `child_process.spawn("sh", ["-c", "${sleep}"], ${options}).unref();
      console.log("begun");`;
    const rig = await rigWith([node(script)]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.transcript()).toBe("begun\n");
    expect(await rig.remains(sleep)).toEqual([]);
  });

  test("a script can print to /dev/stdout and /dev/stderr", async () => {
    const rig = await rigWith([sh("echo out >/dev/stdout && echo err >/dev/stderr")]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect((await rig.transcript()).split("\n").sort()).toEqual(["", "err", "out"]);
  });

  test("a program that does not exist is named", async () => {
    const rig = await rigWith([{ command: ["no-such-agent"] }]);
    expect(JSON.stringify(await rig.fire())).toMatch(/exited with 127: .*no-such-agent/);
    expect(await rig.remains()).toEqual([]);
  });

  test.each(["KILL", "TERM"])("nothing remains of a runner that got SIG%s", async (signal) => {
    const sleep = longSleep();
    const rig = await rigWith([sh(`trap '' TERM; ${sleep} & echo begun; ${sleep}`)]);
    const firing = rig.fire();
    await rig.printed("begun");
    expect(await rig.remains(sleep)).toContain(sleep);
    await rig.signal(signal);
    await firing;
    if (signal === "KILL") {
      // Or the sweep would start it again.
      await rig.json("pause a");
      await rig.json("sweep");
    }
    expect(await rig.remains(sleep)).toEqual([]);
    expect(await rig.transcript()).toBe("begun\n");
  });

  test("the next run clears up after a kill, and does not repeat a finished step", async () => {
    const sleep = longSleep();
    const rig = await rigWith(
      [
        sh("echo first; mkdir notes; echo kept >notes/first"),
        sh(`if [ -e /agents/hold ]; then echo held; ${sleep}; fi; cat notes/first`),
      ],
      { "rig/agents/hold": "" },
    );
    const firing = rig.fire();
    await rig.printed("held");
    await rig.signal("KILL");
    await firing;
    await rig.run(`rm ${rig.base}/rig/agents/hold`);
    expect(await rig.fire()).toMatchObject({ outcome: "committed", attempts: 2 });
    expect((await rig.transcript()).split("\n").sort()).toEqual(["", "first", "held", "kept"]);
    expect(await rig.state("notes/first")).toBe("kept");
    expect(await rig.remains(sleep)).toEqual([]);
  });

  const socket = `net.createServer().listen("notes/socket", () => process.kill(process.pid, 9))`;
  const deep = `for (let i = 0; i < 60; i++) fs.mkdirSync("d".repeat(99)), process.chdir("d".repeat(99))`;
  test.each([
    ["a symbolic link", "ln -s /etc/passwd notes/link", /symbolic link at .*notes\/link/],
    ["a link for its result", "ln -s context.json $CRONRIG_RESULT", /result must be a plain file/],
    ["a special file", `node -e '${socket}' || true`, /special file at .*notes\/socket/],
    ["an undeclared path", "echo no >elsewhere", /elsewhere/],
    [
      "a folder in a file's place",
      "rm notes/old; mkdir notes/old; echo >notes/old/a",
      /notes\/old/,
    ],
    ["a name that is not UTF-8", `echo no >"$(printf 'notes/\\377')"`, /name is not UTF-8/],
    ["folders deeper than any path", `node -e '${deep}' || true`, /too deep/],
  ])("%s fails the step", async (_, script, problem) => {
    const rig = await rigWith([
      sh("mkdir notes; echo >notes/old"),
      sh(`echo fine >notes/fine; ${script}`),
    ]);
    const run = await rig.fire();
    expect(run).toMatchObject({ outcome: "failed" });
    expect(JSON.stringify(run)).toMatch(problem);
    expect(await rig.state(".")).toBe("");
    expect(await rig.remains()).toEqual([]);
  });

  test("folders that it has locked are removed all the same", async () => {
    const script = `fs.mkdirSync("/tmp/a/b", { recursive: true }); fs.writeFileSync("/tmp/a/b/c", "");
      fs.chmodSync("/tmp/a/b", 0o500); fs.chmodSync("/tmp/a", 0);`;
    const rig = await rigWith([node(script)]);
    expect(await rig.fire()).toMatchObject({ outcome: "committed" });
    expect(await rig.remains()).toEqual([]);
  });
}
