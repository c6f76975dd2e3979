import { UsageError } from "../../core/errors.ts";
import { suggest } from "../../core/text.ts";
import type { Command, Result } from "../command.ts";
import { GLOBAL_OPTIONS, GROUPS } from "../commands.ts";
import type { Session } from "../session.ts";

const COMMANDS = Object.values(GROUPS).flat();

/** Bash asks `completion --for`, and falls back to file names. Zsh can use Bash's completions. */
const BASH = `_cronrig() {
  local IFS=$'\\n' before="\${COMP_WORDS[*]:1:COMP_CWORD-1}"
  COMPREPLY=($(compgen -W "$(cronrig completion --for "$before" 2>/dev/null)" -- "$2"))
}
complete -o default -F _cronrig cronrig`;

const SCRIPTS: Record<string, string> = {
  bash: BASH,
  zsh: `autoload -Uz bashcompinit && bashcompinit\n${BASH}`,
  fish: `complete -c cronrig -a '(cronrig completion --for (commandline -opc | string join " ") 2>/dev/null)'`,
};

export default function (session: Session, input: { shell?: string; for?: string }): Result {
  if (input.for !== undefined) {
    const words = wordsAfter(input.for.split(/\s+/).filter(Boolean), session);
    return { json: words, text: words.join("\n") };
  }
  const { shell = "bash" } = input;
  const script = Object.hasOwn(SCRIPTS, shell) ? SCRIPTS[shell] : undefined;
  if (script) return { json: { script }, text: script };
  throw new UsageError(
    `there is no completion for "${shell}". ${suggest(shell, Object.keys(SCRIPTS))}`,
  );
}

function wordsAfter(typed: string[], session: Session): string[] {
  const command = COMMANDS.find((each) => typed.includes(nameOf(each)));
  const options = Object.keys({ ...command?.options, ...GLOBAL_OPTIONS });
  // An option's value is left to the shell.
  if (options.some((flags) => flags.startsWith(`${typed.at(-1)} <`))) return [];
  const flags = options.map((each) => each.split(" ")[0] ?? "");
  if (!command) return [...COMMANDS.map(nameOf), ...flags];
  const takesJob = /[<[](job|run|what)[>\]]/.test(command.usage);
  return [...(takesJob ? jobNames(session) : []), ...flags];
}

function nameOf({ usage }: Command): string {
  return usage.split(" ")[0] ?? "";
}

/** A shell expands what it is offered, so a file with an odd name is left out. */
function jobNames(session: Session): string[] {
  try {
    return session.jobs.list().flatMap(({ name }) => (/^[\w.-]+$/.test(name) ? [name] : []));
  } catch {
    return [];
  }
}
