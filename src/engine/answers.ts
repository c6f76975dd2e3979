import { Fault } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Json } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import type { ModelSettings, Reply, Turn } from "../core/model.ts";
import { type CallEntry, priced, type Usage } from "../core/run.ts";
import { formatBytes, grouped, plural } from "../core/text.ts";
import { named } from "../rig/named.ts";
import type { Request, StepContext } from "../steps/context.ts";
import type { Amount } from "../store/spend.ts";
import type { Attempt } from "./attempt.ts";
import { NOTHING } from "./budget.ts";
import { checkUnsealed } from "./once.ts";

/** For a chat template's own markup, and the words that ask for JSON. */
const OVERHEAD_TOKENS = 256;

type Asker = Pick<StepContext, "place" | "signal" | "note">;

/** Asks until the answer is valid, paying only for rounds that the journal does not have. */
export async function answer(attempt: Attempt, asker: Asker, request: Request): Promise<Json> {
  const { system, prompt, schema, maxTokens, repairs } = request;
  const settings = named("model", attempt.parts.rig.models, request.model);
  const { api, url, model, json, extra } = settings;
  const key = sha256(
    JSON.stringify([api, url, model, json, extra, system, prompt, schema.json, maxTokens]),
  );

  const calls = [...attempt.memory.callsFor(asker.place, key)];
  const paidBefore = calls.length;
  for (;;) {
    const valid = calls.find(({ problem }) => problem === undefined);
    if (valid) {
      asker.note(calls.length === paidBefore ? "from the journal" : describe(calls));
      return structuredClone(valid.value ?? null);
    }
    const last = calls.at(-1);
    if (last?.stopped) throw new Fault(last.problem ?? "");
    if (last && calls.length > repairs) {
      throw new Fault(
        `no valid answer in ${plural(calls.length, "try", "tries")}: ${last.problem}`,
      );
    }
    checkUnsealed(attempt, "answer to this prompt");
    const turns = [user(prompt), ...calls.flatMap(repairTurns)];
    calls.push(await call(attempt, asker, { ...request, settings, key, turns }));
  }
}

interface Round extends Request {
  settings: ModelSettings;
  key: string;
  turns: Turn[];
}

async function call(attempt: Attempt, { place, signal }: Asker, round: Round): Promise<CallEntry> {
  const { parts, memory, run, job } = attempt;
  const { settings, key, system, turns, schema, maxTokens } = round;
  const model = parts.model(round.model);
  const worst = priced({ input: mostInputTokens(round), output: maxTokens }, settings.price);
  const settle = await parts.budget.reserve({
    worst: amountOf(worst),
    forMs: job.timeoutMs,
    signal,
    onWait: (reason) => parts.progress({ type: "wait", reason }),
  });

  let reply: Reply;
  try {
    const seed = `${run.id} ${place} ${turns.length}`;
    reply = await model({ system, turns, schema: schema.json, maxTokens, seed, signal });
  } catch (error) {
    // A call that was cut short may still be billed.
    const refused = error instanceof Fault && !error.inDoubt && !signal.aborted;
    settle(refused ? NOTHING : amountOf(worst));
    throw error;
  }

  const usage = reply.tokens ? priced(reply.tokens, settings.price) : worst;
  const entry: CallEntry = {
    type: "call",
    place,
    key,
    model: settings.model ?? settings.api,
    system,
    turns,
    text: reply.text,
    ...verdictOn(reply, round),
    usage,
  };
  memory.write(entry);
  attempt.paid = true;
  settle(amountOf(usage));
  return entry;
}

function verdictOn(reply: Reply, { schema }: Round): Partial<CallEntry> {
  if (reply.kind !== "json") return { problem: reply.problem, stopped: reply.kind === "stopped" };
  try {
    const problem = schema.check(reply.value);
    return problem === undefined ? { value: reply.exact ?? reply.value } : { problem };
  } catch (error) {
    if (error instanceof Fault) return { problem: error.message, stopped: true };
    throw error;
  }
}

/** No tokenizer makes more than one token of a byte. A schema may be sent in two places. */
function mostInputTokens({ system = "", turns, schema }: Round): number {
  const bytes = [system, ...turns.map(({ content }) => content)].reduce(
    (sum, text) => sum + Buffer.byteLength(text),
    0,
  );
  if (bytes > LIMITS.promptBytes) {
    const limit = formatBytes(LIMITS.promptBytes);
    throw new Fault(
      `the prompt is ${grouped(bytes)} bytes, over the limit of ${limit}. Give it less`,
    );
  }
  return bytes + 2 * Buffer.byteLength(JSON.stringify(schema.json)) + OVERHEAD_TOKENS;
}

function repairTurns({ text, problem }: CallEntry): Turn[] {
  return [
    // Some APIs refuse an empty turn.
    { role: "assistant", content: text.trim() || "(no answer)" },
    user(`That answer cannot be used: ${problem}. Answer again, with only the corrected JSON.`),
  ];
}

function user(content: string): Turn {
  return { role: "user", content };
}

function amountOf({ input, output, cost }: Usage): Amount {
  return { tokens: input + output, cost };
}

function describe(calls: CallEntry[]): string {
  const tokens = calls.reduce((sum, { usage }) => sum + usage.input + usage.output, 0);
  const repaired = calls.length > 1 ? `, ${plural(calls.length - 1, "repair")}` : "";
  return `${calls[0]?.model}, ${grouped(tokens)} tokens${repaired}`;
}
