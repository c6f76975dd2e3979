/** Remembers what a parser gave for each text. Jobs repeat each other's prompts and patterns. */
export function memoised<Result>(parse: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    const result = known.get(text) ?? parse(text);
    known.set(text, result);
    return result;
  };
}
