import { codeOf } from "../core/errors.ts";
import { toStdout } from "../core/stdout.ts";
import { inert } from "../core/text.ts";
import type { Result } from "./command.ts";
import { EXIT } from "./exit.ts";
import { render, type Text, wantsColour } from "./text.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

const PRIORITY_MARKS = { error: "<3>", warning: "<4>", info: "<6>" };
type Priority = keyof typeof PRIORITY_MARKS;

/** Results go to stdout. Progress goes to stderr, where a terminal also gets one live line. */
export class Output {
  private ticker: NodeJS.Timeout | undefined;
  private readonly guarded = new Set<NodeJS.WriteStream>();

  constructor(
    readonly json: boolean,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  get isTerminal(): boolean {
    return process.stderr.isTTY && this.env.TERM !== "dumb";
  }

  /** Under a unit, where each line says how much it matters. */
  get toJournal(): boolean {
    return this.env.CRONRIG_LOG === "journal";
  }

  result({ json, text, exit = EXIT.ok }: Result): void {
    this.live(undefined);
    if (json === undefined) return;
    // What `inert` spells out is the same text to a JSON parser.
    if (this.json) this.write(process.stdout, `${inert(JSON.stringify(json, null, 2))}\n`);
    else if (text !== "") this.print(process.stdout, text, priorityOf(exit));
  }

  failure(failure: Result): void {
    this.live(undefined);
    this.log(failure.text, "error");
    if (this.json) this.result(failure);
  }

  log(text: Text, priority: Priority = "info"): void {
    if (this.ticker) this.write(process.stderr, CLEAR_LINE);
    this.print(process.stderr, text, priority);
  }

  /** Keeps one line on the terminal up to date, until it is replaced. */
  live(line: (() => string) | undefined): void {
    if (this.ticker) this.write(process.stderr, CLEAR_LINE);
    clearInterval(this.ticker);
    this.ticker = undefined;
    if (!line || !this.isTerminal) return;
    let frame = 0;
    this.ticker = setInterval(() => {
      const text = `${FRAMES[frame++ % FRAMES.length]} ${inert(line()).replace(/\s/g, " ")}`;
      this.write(process.stderr, CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
    }, FRAME_MS).unref();
  }

  private print(stream: NodeJS.WriteStream, text: Text, priority: Priority): void {
    const plain = render(text, wantsColour(stream, this.env));
    // Every line gets its mark, so that no text can bring one of its own.
    const marked = this.toJournal ? plain.replace(/^/gm, PRIORITY_MARKS[priority]) : plain;
    this.write(stream, `${marked}\n`);
  }

  /** A reader that has gone away, as `head` does, must not stop a run. */
  private write(stream: NodeJS.WriteStream, text: string): void {
    if (!this.guarded.has(stream)) {
      this.guarded.add(stream);
      stream.on("error", (error) => {
        if (codeOf(error) !== "EPIPE" && codeOf(error) !== "EIO") throw error;
      });
    }
    if (stream === process.stdout) toStdout(text);
    else stream.write(text);
  }
}

function priorityOf(exit: number): Priority {
  if (exit === EXIT.ok) return "info";
  return exit === EXIT.notRun || exit === EXIT.waiting ? "warning" : "error";
}
