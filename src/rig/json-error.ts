import { messageOf } from "../core/errors.ts";

const AT_POSITION = /(?: in JSON)? at position (\d+).*/s;
const UNEXPECTED_TOKEN = /^Unexpected token '(.+?)', .*/s;

/** V8 counts characters from the start of the text, which no editor shows, or gives no place. */
export function describeJsonError(error: unknown, text: string): { words: string; line: number } {
  if (text.trim() === "") return { words: "it is empty", line: 1 };
  const message = messageOf(error);
  const token = UNEXPECTED_TOKEN.exec(message)?.[1];
  const position = token === undefined ? AT_POSITION.exec(message)?.[1] : unexpectedAt(text);
  if (position === undefined) return { words: message, line: 1 };

  const lines = text.slice(0, Number(position)).split("\n");
  const column = `column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const place = text.includes("\n") ? `line ${lines.length}, ${column}` : column;
  const cause =
    token === undefined ? message.replace(AT_POSITION, "") : `Unexpected ${JSON.stringify(token)}`;
  return { words: `${cause} at ${place}`, line: lines.length };
}

/** Where the token is: at the end of the shortest start of the text that has the same error. */
function unexpectedAt(text: string): number {
  let [sound, unsound] = [0, text.length];
  while (unsound - sound > 1) {
    const middle = Math.floor((sound + unsound) / 2);
    if (hasUnexpectedToken(text.slice(0, middle))) unsound = middle;
    else sound = middle;
  }
  return sound;
}

function hasUnexpectedToken(text: string): boolean {
  try {
    JSON.parse(text);
    return false;
  } catch (error) {
    return UNEXPECTED_TOKEN.test(messageOf(error));
  }
}
