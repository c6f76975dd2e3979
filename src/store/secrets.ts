import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Fault, unlessAbsent } from "../core/errors.ts";
import { type Secrets, spellingsOf } from "../core/secrets.ts";
import { replaceFile } from "./replace-file.ts";

/** A shorter value, such as a local server's dummy key, would be found in ordinary text. */
const SHORTEST_MASKED_IN_DATA = 8;

/** One 0600 file for each secret; failing that, an environment variable. */
export class SecretStore implements Secrets {
  /** Each spelling of a value that was handed out, longest first, with its secret's name. */
  private spellings: [string, string][] = [];

  constructor(
    readonly dir: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  get(name: string): string {
    const value = this.stored(name) ?? this.env[name]?.trim();
    if (!value) {
      throw new Fault(`the secret ${name} is not set. Store it with: cronrig secret set ${name}`);
    }
    const forms = spellingsOf(value);
    const spellings = new Map([...this.spellings, ...forms.map((form) => [form, name] as const)]);
    this.spellings = [...spellings].sort(([a], [b]) => b.length - a.length);
    return value;
  }

  mask(text: string): string {
    return this.spellings.reduce(
      (masked, [value, name]) =>
        value.length < SHORTEST_MASKED_IN_DATA ? masked : masked.replaceAll(value, `[${name}]`),
      text,
    );
  }

  maskError(text: string): string {
    return this.spellings.reduce((masked, [value, name]) => {
      if (value.length >= SHORTEST_MASKED_IN_DATA) return masked;
      const word = new RegExp(`(?<!\\w)${value.replace(/\W/g, "\\$&")}(?!\\w)`, "g");
      return masked.replace(word, `[${name}]`);
    }, this.mask(text));
  }

  source(name: string): "stored" | "environment" | "missing" {
    if (this.stored(name)) return "stored";
    return this.env[name]?.trim() ? "environment" : "missing";
  }

  names(): string[] {
    return (unlessAbsent(() => readdirSync(this.dir)) ?? []).filter((name) => !name.includes("."));
  }

  set(name: string, value: string): void {
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    chmodSync(this.dir, 0o700);
    replaceFile(join(this.dir, name), value, 0o600);
  }

  remove(name: string): void {
    rmSync(join(this.dir, name), { force: true });
  }

  private stored(name: string): string | undefined {
    const text = unlessAbsent(() => readFileSync(join(this.dir, name), "utf8"));
    return text === undefined ? undefined : withoutLineEnd(text);
  }
}

/** `echo` and editors end a value with a newline that is no part of it. */
export function withoutLineEnd(text: string): string {
  return text.replace(/^\uFEFF|\r?\n$/g, "");
}
