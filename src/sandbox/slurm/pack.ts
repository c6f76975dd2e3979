import type { Readable } from "node:stream";
import { execa } from "execa";
import { Fault } from "../../core/errors.ts";
import type { Task } from "../../core/sandbox.ts";
import { clip, oneLine } from "../../core/text.ts";
import { bubblewrapWords } from "../walls.ts";
import { framed, listOf } from "./wire.ts";

/** All that goes to a node's stdin, in the order that script.ts reads it. */
export async function* pack(
  task: Task,
  { mark, lent, told }: { mark: string; lent: string[]; told: Readable },
): AsyncGenerator<Buffer> {
  const { dir, agents } = task;
  const variables = Object.entries(task.env).flatMap((entry) => ["--setenv", ...entry]);
  const there = { ...task, dir: ".", agents: agents && "agents" };
  yield Buffer.from(`${mark} ${task.talk !== undefined}\n`);
  yield* framed(listOf(["--clearenv", ...variables]));
  yield* framed(listOf(bubblewrapWords(there, lent, "elsewhere")));
  yield* framed(archive(dir, ["work", "io"]));
  yield* framed(agents ? archive(agents, ["."]) : archive(dir, ["--files-from=/dev/null"]));
  yield* framed(told);
}

async function* archive(dir: string, members: string[]): AsyncGenerator<Buffer> {
  const tar = execa("tar", ["--create", "--use-compress-program=gzip -1", ...members], {
    cwd: dir,
    stdin: "ignore",
    buffer: { stdout: false },
    reject: false,
  });
  try {
    yield* tar.stdout as AsyncIterable<Buffer>;
    const { failed, stderr, shortMessage = "" } = await tar;
    if (!failed) return;
    const cause = clip(oneLine(stderr || shortMessage), 300);
    throw new Fault(`${dir} cannot be packed for the node (${cause})`, { general: true });
  } finally {
    tar.kill();
  }
}
