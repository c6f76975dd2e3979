import { Command as Parser, CommanderError } from "commander";
import { VERSION } from "../core/package.ts";
import { toStdout } from "../core/stdout.ts";
import type { Command, Handler } from "./command.ts";
import { GLOBAL_OPTIONS, GROUPS } from "./commands.ts";
import { EXIT, explain } from "./exit.ts";
import { Output } from "./output.ts";
import { type GlobalOptions, Session } from "./session.ts";

const LINGER_MS = 500;

function parser(): Parser {
  const program = new Parser("cronrig")
    .description("Unattended LLM jobs on one box. The model proposes; code commits.")
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see what it takes.")
    .exitOverride();
  for (const [flags, about] of Object.entries(GLOBAL_OPTIONS)) program.option(flags, about);

  for (const [heading, commands] of Object.entries(GROUPS)) {
    for (const command of commands) {
      const examples = command.examples.map((example) => `  cronrig ${example}`).join("\n");
      const sub = program
        .command(command.usage)
        .description(command.summary)
        .helpGroup(`${heading}:`)
        .addHelpText("after", `\nExamples:\n${examples}`)
        .action(() => perform(command, sub));
      for (const [flags, about] of Object.entries(command.options ?? {})) sub.option(flags, about);
    }
  }
  return program.helpCommand(false).addHelpText("after", "\nExample:\n  cronrig rehearse --days 7");
}

async function perform(command: Command, parsed: Parser): Promise<void> {
  const options = parsed.optsWithGlobals<GlobalOptions>();
  const named = parsed.registeredArguments.map((argument, index) => [
    argument.name(),
    parsed.processedArgs[index] as unknown,
  ]);
  const output = new Output(options.json ?? false, process.env);
  try {
    const handler = (await command.load()).default as Handler<unknown>;
    const session = new Session(options, process.env, output);
    const result = await handler(session, { ...options, ...Object.fromEntries(named) });
    output.result(result);
    process.exitCode = result.exit ?? EXIT.ok;
  } catch (error) {
    const failure = explain(error);
    output.failure(failure);
    process.exitCode = failure.exit;
  }
  // This fires only if something still holds the process, such as a module's forgotten timer.
  setTimeout(() => toStdout("", () => process.exit()), LINGER_MS).unref();
}

parser()
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  });
