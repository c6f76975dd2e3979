// npm run bench:survey [-- OTHER_NODE… | --write]
// The commands that need no deployed host, and the steps that need no sandbox or forge, on a
// small rig and on a large one.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import type { Bench, Command } from "./harness/bench.ts";
import { addHistory } from "./harness/history.ts";
import { manyJobs, SampleRig } from "./harness/rig.ts";
import { measured, publish } from "./harness/session.ts";
import { startSite } from "./harness/site.ts";
import { markdown } from "./harness/table.ts";

const ASK = { prompt: "note", schema: "note" };
const ROWS = { id: "rows", read: { path: "rows.json" } };

/** Each with the model calls that it makes. */
const STEPS: Record<string, [steps: object[], requests?: number]> = {
  "`read`, `last: 5`": [[{ read: { glob: "many/*.md", last: 5 } }]],
  "`read` of JSON": [[{ read: { path: "big.json" } }]],
  "`write`": [[{ write: { path: "many/{{slot}}.md", text: "x" } }]],
  "`append`": [[{ append: { path: "big.log", text: "x\n" } }]],
  "`ask`": [[{ ask: ASK }], 1],
  "`pick`": [[ROWS, { pick: { items: "{{rows.json}}", where: "(gt item.n 5)", sort: "-n" } }]],
  "`unseen`": [[ROWS, { unseen: { items: "{{rows.json}}", key: "n" } }]],
  "`each`": [[ROWS, { each: { items: "{{rows.json}}", steps: [{ if: false, done: "no" }] } }]],
  "`repeat`": [[{ repeat: { max: 3, steps: [{ ask: ASK }] } }], 3],
  "`skip`": [[{ skip: "nothing" }]],
  "`judge`, offline": [[{ judge: { prompt: "note", proposal: "x", model: "offline" } }]],
  "`fetch` of a feed": [[{ fetch: { url: "{{vars.feed}}", as: "feed" } }]],
  "`tail`": [[{ tail: { mount: "logs", path: "big.log" } }]],
  "`send`": [[{ send: { to: "hook", text: "x" } }]],
};

const HELD = [{ write: { path: "held.md", text: "{{run}}" } }, { approve: { message: "Go?" } }];

const COMMANDS = [
  "validate",
  "render",
  "config",
  "next",
  "status",
  "runs",
  "show note",
  "show big.log",
  "replay step4",
  "report",
  "sweep",
  "verify",
  "pause note1",
  "outbox",
  "secret list",
  "resume note1",
  "run step4 --dry-run",
  "revert big.log",
];

async function survey(bench: Bench, nodes: string[]): Promise<string> {
  const site = await startSite();
  const small = rigOf(bench, site, { jobs: 2, runs: 10, files: 10, bytes: 5000, rows: 10 });
  const large = rigOf(bench, site, {
    jobs: 500,
    runs: 100_000,
    files: 100_000,
    bytes: 50e6,
    rows: 10_000,
  });
  const rows: string[][] = [];
  const measure = async (
    work: string,
    command: (rig: SampleRig) => Command | Promise<Command>,
  ): Promise<void> => {
    const cells = [work];
    for (const node of nodes) {
      const took = await bench.compare(3, {
        small: async () => ({ ...(await command(small)), node }),
        large: async () => ({ ...(await command(large)), node }),
      });
      cells.push(...[took.small, took.large].map(({ ms }) => `${ms.toFixed(0)} ms`));
    }
    rows.push(cells);
  };
  for (const [index, [name, [, requests]]] of Object.entries(STEPS).entries()) {
    await measure(`\`run\`: ${name}`, (rig) => rig.command(["run", `step${index}`], requests));
  }
  for (const line of COMMANDS) {
    // Outside every window, so that the sweep has nothing to start.
    const requests = line.startsWith("run ") ? 1 : 0;
    const work = line
      .replace(/ (note1|step4)/, " JOB")
      .replace("note", "JOB")
      .replace("big.log", "PATH");
    await measure(`\`${work}\``, (rig) => rig.command(line.split(" "), requests, 30_000));
  }
  const hold = (rig: SampleRig): Command => ({ ...rig.command(["run", "held"]), exit: 4 });
  for (const ruling of ["approve", "deny"]) {
    await measure(`\`${ruling} RUN\``, async (rig) => {
      await bench.run(hold(rig));
      return rig.command([ruling, "held"]);
    });
  }
  await measure("`run`: `approve`", hold);
  await measure("`init`", (rig) => rig.command(["init", join(bench.newFolder(), "rig")]));
  const majors = nodes.map((node) =>
    parseInt(execFileSync(node, ["--version"], { encoding: "utf8" }).slice(1)),
  );
  return markdown(["Work", ...majors.flatMap((major) => [`Small, Node ${major}`, "Large"])], rows);
}

function rigOf(
  bench: Bench,
  site: string,
  size: Record<"jobs" | "runs" | "files" | "bytes" | "rows", number>,
): SampleRig {
  const files = { read: ["**"], write: ["**"] };
  const outside = { hosts: ["127.0.0.1"], vars: { feed: `${site}/${size.rows}` } };
  const stepJobs = Object.values(STEPS).map(([steps], index) => [
    `step${index}`,
    stringify({ files, ...outside, steps }),
  ]);
  stepJobs.push(["held", stringify({ files, steps: HELD })]);
  const scheduled = Object.entries(manyJobs(size.jobs)).map(([name, text]) => [
    name,
    `window: 1s\n${text}`,
  ]);
  const rig = new SampleRig(
    bench,
    Object.fromEntries([...scheduled, ...stepJobs]) as Record<string, string>,
  );
  addHistory(rig.root, size.runs);

  const state = join(rig.root, "state");
  const settings = { mounts: { logs: state }, channels: { hook: { type: "webhook", url: site } } };
  // The sample's rig.yaml ends inside `models`.
  appendFileSync(
    join(rig.folder, "rig.yaml"),
    `  offline: { api: offline }\n${stringify(settings)}`,
  );
  const rowsOf = (count: number, text: string): string =>
    JSON.stringify(Array.from({ length: count }, (_, n) => ({ n, text })));
  mkdirSync(join(state, "many"));
  for (let n = 0; n < size.files; n++) writeFileSync(join(state, `many/${n}.md`), `Note ${n}\n`);
  writeFileSync(join(state, "big.json"), rowsOf(size.bytes / 500, "x".repeat(475)));
  writeFileSync(join(state, "big.log"), `${"x".repeat(99)}\n`.repeat(size.bytes / 100));
  writeFileSync(join(state, "rows.json"), rowsOf(size.rows, "A row"));
  return rig;
}

const { values, positionals } = parseArgs({
  options: { write: { type: "boolean" } },
  allowPositionals: true,
});
const figures = await measured("wall", (bench) =>
  survey(bench, [process.execPath, ...positionals]),
);
process.stdout.write(figures);
if (values.write) publish("survey", figures);
