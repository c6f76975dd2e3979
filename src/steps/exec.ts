import type { Assignment, FileChange, Handiwork } from "../core/agent.ts";
import { withDeadline } from "../core/deadline.ts";
import { formatDuration, parseDuration } from "../core/duration.ts";
import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import { isObject, type Json } from "../core/json.ts";
import { parseExactly } from "../core/long-numbers.ts";
import { ANY, listOf, mapValues, NULL, objectOf, TEXT } from "../core/shape.ts";
import { plural } from "../core/text.ts";
import { DURATION, SECRET_NAME } from "../rig/format.ts";
import type { Schema } from "../rig/schema.ts";
import type { Files, StepContext } from "./context.ts";
import { ACP, checkAcp, checkCommand, checkImage, checkSecrets } from "./exec-checks.ts";
import { defineKind } from "./kind.ts";
import { checkRepo, REPO_KEY } from "./repo.ts";
import { checkTyped } from "./typed-json.ts";

export const exec = defineKind(
  {
    title: "exec",
    description:
      "Runs a program or agent in a sandbox, on a copy of the files that the job may read. Its " +
      "changes are staged, or with `repo` become a patch. Gives `{result, files, patch, transcript}`.",
    type: "object",
    additionalProperties: false,
    required: ["command"],
    properties: {
      command: {
        type: "array",
        minItems: 1,
        items: { type: ["string", "number", "boolean"] },
        description:
          "The program and its arguments, with no shell. `{context}` becomes the JSON itself.",
      },
      context: {
        description:
          "A map for the agent, to which `run` is added. `$CRONRIG_CONTEXT` names its file.",
      },
      schema: {
        type: ["string", "object"],
        description: "What it must write to the file `$CRONRIG_RESULT`.",
      },
      timeout: { ...DURATION, description: "After this it is killed, and not tried again." },
      secrets: { type: "array", items: SECRET_NAME, description: "Put in its environment." },
      env: {
        type: "object",
        propertyNames: { pattern: "^[A-Za-z_]\\w*$", patternErrorMessage: "a variable's name" },
        additionalProperties: { type: ["string", "number", "boolean"] },
        description: "Further variables, which are not secret.",
      },
      image: {
        type: "string",
        description: "For Docker: an image, or the path of a Dockerfile in the rig.",
      },
      network: {
        type: "boolean",
        default: false,
        description: "What it spends there is outside `budget`.",
      },
      repo: {
        ...REPO_KEY,
        description: "It gets a checkout of this repo, without `.git`, in place of state.",
      },
      acp: ACP,
    },
  },
  (args, checker) => {
    const { image, repo, secrets = [], network = false } = args;
    checker.needs.sandbox = true;
    const command = checkCommand(args.command, checker.at("command"));
    const given = checker.at("context").value(args.context ?? {});
    const env = mapValues(args.env ?? {}, (value, name) =>
      checker.at("env", name).text(String(value)),
    );
    const schema = args.schema === undefined ? undefined : checker.at("schema").schema(args.schema);
    const acp = args.acp && checkAcp(args.acp, checker.at("acp"));
    const timeoutMs = args.timeout === undefined ? Infinity : parseDuration(args.timeout);
    if (args.timeout !== undefined && timeoutMs > checker.job.timeoutMs) {
      const limit = formatDuration(checker.job.timeoutMs);
      checker.place
        .at("timeout")
        .complain(`the whole job has only ${limit}. Raise the job's timeout too`);
    }
    checkSecrets(secrets, checker.at("secrets"));
    if (image !== undefined) checkImage(image, checker.at("image"));
    if (repo !== undefined) checkRepo(repo, checker);

    return {
      shape: objectOf({
        result: schema?.shape ?? NULL,
        files: listOf(TEXT),
        patch:
          repo === undefined ? NULL : objectOf({ repo: TEXT, base: TEXT, files: ANY, diff: TEXT }),
        transcript: TEXT,
      }),
      async run(scope, step) {
        const value = given.render(scope);
        const context = { ...(isObject(value) ? value : { value }), run: String(scope.run) };
        const plain = mapValues(env, (template) => template.render(scope));
        const order = {
          command: command(scope, context),
          context,
          network,
          image,
          acp: acp?.(scope),
          schema: schema?.json,
        };
        const tree = repo === undefined ? { files: step.files.readable() } : { repo };
        const sees = tree.files?.map(({ path, bytes }) => [path, sha256(bytes)]) ?? repo;

        const made = await step.once(
          [order, plain, secrets, sees],
          () => assign({ ...order, tree }, { plain, secrets, timeoutMs, schema }, step),
          { paid: true },
        );

        stage(made.files, step.files);
        const { patch, transcript } = made;
        if (patch) step.patches.set(sha256(JSON.stringify(patch)), patch);
        const files = (patch ?? made).files.map(({ path }) => path);
        step.note(`${plural(files.length, "file")} changed`);
        return { result: resultOf(made, schema), files, patch, transcript };
      },
    };
  },
);

interface Terms {
  plain: Record<string, string>;
  secrets: string[];
  timeoutMs: number;
  schema: Schema | undefined;
}

/** Whatever would fail the step must fail it here, so that the journal keeps only sound work. */
async function assign(
  order: Omit<Assignment, "env" | "signal" | "record" | "ruled">,
  { plain, secrets, timeoutMs, schema }: Terms,
  step: StepContext,
): Promise<Handiwork> {
  const late = (): Fault =>
    new Fault(`the agent was killed after its timeout of ${formatDuration(timeoutMs)}`);
  const made = await withDeadline(step.signal, timeoutMs, late, (signal) =>
    step.outside.agent({
      ...order,
      // A rehearsal's stand-in never looks, and so needs no secret to be set.
      get env() {
        const revealed = secrets.map((name) => [name, step.outside.secrets.get(name)] as const);
        return { ...plain, ...Object.fromEntries(revealed) };
      },
      signal,
      record: (text) => step.transcribe({ type: "transcript", text }),
      ruled: (ruling) => step.transcribe({ type: "permission", ...ruling }),
    }),
  );
  resultOf(made, schema);
  stage(made.files, step.branch(0).context.files);
  return made;
}

function stage(changes: FileChange[], files: Files): void {
  for (const { path, base64 } of changes) {
    files.put(path, base64 === null ? null : Buffer.from(base64, "base64"));
  }
}

/** With no schema there is no result: nothing untyped reaches a later step as data. */
function resultOf({ result }: Handiwork, schema: Schema | undefined): Json {
  if (!schema) return null;
  if (result === null)
    throw new Fault("the agent wrote no result to the file that CRONRIG_RESULT names");
  checkTyped(result, schema, "the agent's result", "See its transcript");
  return parseExactly(result);
}
