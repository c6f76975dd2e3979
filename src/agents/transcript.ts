import { StringDecoder } from "node:string_decoder";
import { LIMITS } from "../core/limits.ts";
import { grouped } from "../core/text.ts";

const TAIL_LENGTH = 64 * 1024;
const HEAD_LENGTH = LIMITS.transcriptBytes - TAIL_LENGTH;

/**
 * What an agent prints, masked and capped. The start is passed on as it comes, so that it outlives
 * a killed runner. Of the rest, only the end is kept.
 */
export class Transcript {
  private readonly decoder = new StringDecoder();
  private unsure = "";
  private length = 0;
  private tail = "";

  constructor(
    private readonly secrets: { values: string[]; mask: (text: string) => string },
    private readonly record: (text: string) => void,
  ) {}

  readonly add = (output: Buffer | string): void => {
    const text = this.secrets.mask(
      this.unsure + (typeof output === "string" ? output : this.decoder.write(output)),
    );
    const sure = text.length - this.startOfSecret(text);
    this.unsure = text.slice(sure);
    this.keep(text.slice(0, sure));
  };

  /** Gives its end. */
  close(): string {
    this.keep(this.unsure + this.decoder.end());
    const over = this.length - HEAD_LENGTH;
    const gap =
      over > TAIL_LENGTH ? `\n[${grouped(over - TAIL_LENGTH)} characters left out]\n` : "";
    if (over > 0) this.record(gap + this.tail.slice(-over));
    return this.tail;
  }

  private keep(text: string): void {
    const head = text.slice(0, Math.max(HEAD_LENGTH - this.length, 0));
    if (head !== "") this.record(head);
    this.length += text.length;
    this.tail = (this.tail + text).slice(-TAIL_LENGTH);
  }

  /** How much of the text's end could be the first part of a secret whose rest is still to come. */
  private startOfSecret(text: string): number {
    let longest = 0;
    for (const value of this.secrets.values) {
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text.endsWith(value.slice(0, length))) longest = length;
      }
    }
    return longest;
  }
}
