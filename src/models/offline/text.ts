import RandExp from "randexp";
import type { JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { expressionOf } from "../../core/pattern.ts";
import { numberAt, textAt } from "../schema/parts.ts";
import type { Random } from "./random.ts";

const WORDS = (
  "amber apple bridge candle cedar cloud copper field garden harbour island lantern maple meadow " +
  "morning orchard paper pebble quiet river silver stone summer timber valley willow window winter"
).split(" ");

const PATTERN_TRIES = 30;
const REPEATED_GROUP = /\)[*+{]/;

export function inventText(schema: JsonObject, random: Random): string {
  const least = Math.min(numberAt(schema, "minLength") ?? 0, LIMITS.replyBytes);
  const most = numberAt(schema, "maxLength") ?? Infinity;
  const plain = formatted(textAt(schema, "format"), random) ?? words(least, most, random);
  const pattern = textAt(schema, "pattern");
  if (pattern === undefined) return plain;

  const expression = expressionOf(pattern);
  const fits = (text: string): boolean =>
    [...text].length >= least && [...text].length <= most && expression.test(text);
  // A pattern that repeats a group might take very long to say no to more than a few words.
  const isQuick = schema.format !== undefined || !REPEATED_GROUP.test(pattern);
  if (isQuick && fits(plain)) return plain;
  const short = words(least, Math.min(most, 20), random);
  if (fits(short)) return short;

  const generator = generatorFor(pattern, random);
  let text = plain;
  for (let tries = 0; generator && tries < PATTERN_TRIES; tries++) {
    generator.max = random.between(Math.min(least, 4), Math.min(most, 2 * least + 8));
    text = generator.gen();
    // What a pattern leaves unanchored may be padded.
    if (!pattern.endsWith("$")) text = text.padEnd(least, "x");
    if (fits(text)) break;
  }
  return text;
}

export function word(random: Random): string {
  return random.pick(WORDS) ?? "";
}

/** It starts with "placeholder" wherever there is room, so nobody takes it for a model's. */
function words(least: number, most: number, random: Random): string {
  const target = Math.min(most, Math.max(least, random.between(24, 60)));
  let text = most >= 20 ? "placeholder" : word(random);
  while (text.length < target) {
    const longer = `${text} ${word(random)}`;
    if (longer.length > most && text.length >= least) break;
    text = longer;
  }
  return text.slice(0, most).replace(/ $/, "s");
}

function formatted(format: string | undefined, random: Random): string | undefined {
  if (format === undefined) return undefined;
  const name = word(random);
  const number = random.between(10, 28);
  const date = `2000-0${random.between(1, 9)}-${number}`;
  const time = `12:${number}:00Z`;
  const address = `https://example.org/${name}`;
  const examples: Record<string, string> = {
    date,
    time,
    "iso-time": time,
    "date-time": `${date}T${time}`,
    "iso-date-time": `${date}T${time}`,
    duration: `P${number}D`,
    email: `${name}@example.org`,
    hostname: `${name}.example.org`,
    ipv4: `192.0.2.${number}`,
    ipv6: `2001:db8::${number}`,
    uri: address,
    url: address,
    "uri-reference": address,
    "uri-template": address,
    uuid: `00000000-0000-4000-8000-${String(random.between(0, 1e9)).padStart(12, "0")}`,
    "json-pointer": `/${name}`,
    "json-pointer-uri-fragment": `#/${name}`,
    "relative-json-pointer": `0/${name}`,
    byte: Buffer.from(name).toString("base64"),
  };
  return examples[format];
}

/** Undefined for a pattern that the generator cannot read. */
function generatorFor(pattern: string, random: Random): RandExp | undefined {
  try {
    const generator = new RandExp(expressionOf(pattern));
    generator.randInt = (least, most) => random.between(least, most);
    return generator;
  } catch {
    return undefined;
  }
}
