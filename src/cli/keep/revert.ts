import { revert } from "../../history/revert.ts";
import { findHistory, unknownFile } from "../../history/versions.ts";
import { settle } from "../../store/finish.ts";
import { type Result, wholeNumber } from "../command.ts";
import type { Session } from "../session.ts";

export default function (session: Session, input: { path: string; to?: string }): Result {
  const to = input.to === undefined ? undefined : wholeNumber("--to", input.to);
  // The schemas that count are those of the rig whose jobs will read the file.
  const { rig } = session.deployed;
  const root = session.root.claim();
  settle(root);
  const history = findHistory(root, input.path);
  if (!history) throw unknownFile(input.path);

  const { path, versions } = history;
  const { version, hash } = revert(rig, root, history, to);
  const replaced = hash === versions.at(-1)?.hash ? null : versions.length;
  return {
    json: { path, version, replaced },
    text:
      replaced === null
        ? `${path} is already as in version ${version}.`
        : `${path} is as in version ${version} again. What it replaced is version ${replaced}.`,
  };
}
