import { answer, httpError, modelServer, type Script } from "./model-server.ts";
import { type CliOptions, type Files, makeRig, rigYaml } from "./rig.ts";

export const HOOK_PATH = "hook-s3cr3t-path";

/** A rig with an echoing model and a webhook named `ops`, whose address is a secret. */
export async function talkingRig(files: Files, more: object = {}) {
  const scripts: { model: Script; hook: Script } = {
    model: ({ prompt }) => answer({ text: prompt }),
    hook: () => httpError(200, "ok"),
  };
  const model = await modelServer((...given) => scripts.model(...given));
  const hook = await modelServer((...given) => scripts.hook(...given));
  const channels = { ops: { type: "webhook", url: { secret: "HOOK" } } };
  const rig = makeRig({ "rig.yaml": rigYaml(model.url, { channels, ...more }), ...files });
  await rig.cli("secret set HOOK", { input: `${hook.url}/${HOOK_PATH}\n` });
  return { ...rig, scripts, model, hook, heard: () => hook.requests.map(({ body }) => body.text) };
}

/** A time in March 2027, as in `01T07:00`. */
export function at(time: string): CliOptions {
  return { now: `2027-03-${time}:00Z` };
}
