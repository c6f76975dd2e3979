import { readFileSync } from "node:fs";
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { code, item } from "../../report/markdown.ts";
import report from "../read/report.ts";
import status from "../read/status.ts";
import type { Session } from "../session.ts";
import { runJob } from "./run.ts";
import type { Turn } from "./turn.ts";

export const COMMANDS: AvailableCommand[] = [
  { name: "run", description: "Run a job now, or resume its run", input: { hint: "JOB" } },
  { name: "status", description: "Show each job's last run, and what needs attention" },
  { name: "report", description: "Write the report, and show it" },
];

/** No model reads a prompt. It is one of the commands exactly, or it does nothing. */
export async function obey(session: Session, turn: Turn, prompt: string): Promise<void> {
  const line = prompt.trim();
  const job = /^\/run\s+(\S+)$/.exec(line)?.[1];
  if (job !== undefined) return runJob(session, turn, job);
  if (line === "/status") return turn.show((await status(session)).text);
  if (line === "/report") {
    const { path } = (await report(session, {})).json as { path: string };
    turn.say(readFileSync(path, "utf8"));
    return turn.show(path);
  }

  const usages = COMMANDS.map(({ name, input, description }) =>
    item([`${code(`/${name} ${input?.hint ?? ""}`)}: ${description}`]),
  );
  turn.say(`cronrig takes these commands:\n\n${usages.join("\n")}`);
}
