/** Linux refuses an argument or a variable of this many bytes. */
const ARGUMENT_BYTES = 128 * 1024;

export function fitsArgument(text: string): boolean {
  return Buffer.byteLength(text) < ARGUMENT_BYTES && !text.includes("\0");
}
