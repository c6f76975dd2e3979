import { checkRig } from "../../check/validate.ts";
import { UsageError } from "../../core/errors.ts";
import { suggest } from "../../core/text.ts";
import { SECRET_NAME } from "../../rig/format.ts";
import { Problems } from "../../rig/problems.ts";
import { withoutLineEnd } from "../../store/secrets.ts";
import type { Result } from "../command.ts";
import { readHidden } from "../prompt.ts";
import type { Session } from "../session.ts";
import { styled, table } from "../text.ts";

const ACTIONS = ["set", "list", "remove"];

export default async function (
  session: Session,
  { action = "list", name }: { action?: string; name?: string },
): Promise<Result> {
  if (!ACTIONS.includes(action)) {
    throw new UsageError(`secret needs an action first. ${suggest(action, ACTIONS)}`);
  }
  if (action === "list") return list(session);
  // What was typed is not repeated, since it may be the value itself.
  if (name === undefined || !new RegExp(SECRET_NAME.pattern).test(name)) {
    throw new UsageError(`secret ${action} needs ${SECRET_NAME.patternErrorMessage}`);
  }
  const { secrets } = session;
  if (action === "remove") {
    if (secrets.source(name) !== "stored") {
      throw new UsageError(`${name} is not stored. ${suggest(name, secrets.names())}`);
    }
    secrets.remove(name);
    return { json: { name, stored: false }, text: `Removed ${name}.` };
  }
  const value = withoutLineEnd(await readHidden(`Value of ${name}: `));
  if (value.trim() === "") throw new UsageError("the value is empty. Type it, or pipe it in");
  secrets.set(name, value);
  return { json: { name, stored: true }, text: `Stored ${name} in ${secrets.dir}.` };
}

function list({ jobs, secrets }: Session): Result {
  const needed = checkRig(jobs, new Problems()).flatMap(({ needs }) => [...needs.secrets]);
  const names = [...new Set([...secrets.names(), ...needed])].sort();
  const found = names.map((name) => ({ name, source: secrets.source(name) }));
  const rows = found.map(({ name, source }) => [
    name,
    styled(source === "missing" ? "red" : "dim", source),
  ]);
  return { json: found, text: rows.length > 0 ? table(rows) : "This rig needs no secrets." };
}
