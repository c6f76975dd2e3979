// The runner's half of the exchange that script.ts describes.
import { PassThrough, type Readable } from "node:stream";
import { Fault } from "../../core/errors.ts";

/** Each piece follows a line with its size, and a size of 0 ends the whole. */
export async function* framed(
  pieces: AsyncIterable<Buffer> | Iterable<Buffer>,
): AsyncGenerator<Buffer> {
  for await (const piece of pieces) {
    if (piece.length > 0) yield Buffer.concat([Buffer.from(`${piece.length}\n`), piece]);
  }
  yield Buffer.from("0\n");
}

/** bubblewrap reads these as options, so a NUL inside a word could pull down its walls. */
export function listOf(words: string[]): Buffer[] {
  if (words.some((word) => word.includes("\0"))) {
    throw new Fault("a variable or an argument holds a NUL. Pass that value in `context`");
  }
  return [Buffer.from(words.map((word) => `${word}\0`).join(""))];
}

/** Reads a stream that marked lines divide into parts. */
export class Parts {
  private readonly mark: Buffer;
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private held: Buffer = Buffer.alloc(0);

  constructor(stream: Readable, mark: string) {
    this.mark = Buffer.from(`\0${mark} `);
    // The stream of a child that has exited drops whatever nobody is reading yet.
    this.chunks = stream.pipe(new PassThrough())[Symbol.asyncIterator]();
  }

  /** Passes on all before the next marked line, and gives that line, or nothing at the end. */
  async untilMark(take: (bytes: Buffer) => void): Promise<string | undefined> {
    for (;;) {
      const at = this.held.indexOf(this.mark);
      const clear = at === -1 ? this.lengthClearOfMark() : at;
      if (clear > 0) take(this.held.subarray(0, clear));
      this.held = this.held.subarray(clear);
      const end = at === -1 ? -1 : this.held.indexOf("\n");
      if (end !== -1) {
        const line = this.held.subarray(this.mark.length, end).toString();
        this.held = this.held.subarray(end + 1);
        return line;
      }
      const { value } = await this.chunks.next();
      if (!value) return undefined;
      this.held = Buffer.concat([this.held, value]);
    }
  }

  async *rest(): AsyncGenerator<Buffer> {
    const { held } = this;
    this.held = Buffer.alloc(0);
    yield held;
    for (let next = await this.chunks.next(); next.value; next = await this.chunks.next()) {
      yield next.value;
    }
  }

  /** A mark may be split between two chunks. */
  private lengthClearOfMark(): number {
    const start = this.held.lastIndexOf(0);
    const tail = this.held.subarray(start);
    const begun = start !== -1 && this.mark.subarray(0, tail.length).equals(tail);
    return begun ? start : this.held.length;
  }
}
