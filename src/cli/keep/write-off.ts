import { writeOff } from "../../history/write-off.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

export default function ({ root }: Session, input: { path: string }): Result {
  const removed = writeOff(root.existing().claim(), input.path);
  return { json: { removed }, text: lines(removed.map((path) => `wrote off ${path}`)) };
}
