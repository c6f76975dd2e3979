import { rmSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../../core/errors.ts";
import { replaceFile } from "../../store/replace-file.ts";
import { inspectSources } from "../../units/inspect.ts";
import { readHeader, renderRig } from "../../units/render.ts";
import { orphansOf, readRendered } from "../../units/rendered.ts";
import type { Result } from "../command.ts";
import type { Session } from "../session.ts";
import { lines } from "../text.ts";

export default function ({ rigDir, profile, clock }: Session): Result {
  const { rig, jobs, problems } = inspectSources(rigDir, profile, clock.now());
  problems.throwIfAny();
  const found = readRendered(rigDir);
  const wanted = renderRig(rig, jobs);
  const compose = found.files.get("compose.yaml");
  const ours = compose === undefined || readHeader(compose) || compose.includes("x-runner:");
  if (!ours && wanted.has("compose.yaml")) {
    throw new Fault(
      "compose.yaml was not written by cronrig. Move it, or give the rig a folder of its own",
    );
  }

  const written = [...wanted.keys()].filter((path) => found.files.get(path) !== wanted.get(path));
  const removed = orphansOf(found, wanted);
  for (const path of written) replaceFile(join(rigDir, path), wanted.get(path) ?? "");
  for (const path of removed) rmSync(join(rigDir, path));
  const changes = [
    ...written.map((path) => `wrote ${path}`),
    ...removed.map((path) => `removed ${path}`),
  ];
  return {
    json: { files: [...wanted.keys()], written, removed },
    text: lines([
      ...changes,
      changes.length > 0 ? "Commit these with the rig." : "Nothing to change.",
    ]),
  };
}
