// For the benchmark. Prints, as JSON, each round's milliseconds on a throwaway VPS.
import { SAMPLE_JOB, startSampleModel } from "../../../../scripts/build/sample-rig.ts";
import { rigYaml, SAYING } from "../../../support/rig.ts";
import { bootVps } from "../vps.ts";
import { initRig, installCronrig } from "./rigs.ts";

const ROUNDS = 11;

// Prints when the empty run and the unit started, when the unit committed, and when it ended.
const ROUND = `root=~/.local/state/cronrig/timed
  cd ~/.local/share/cronrig/timed/current
  rm -r $root; cp --archive ~/unused-root $root; sync --file-system $root
  systemctl --user reset-failed cronrig-timed-note.service
  echo $EPOCHREALTIME
  docker compose run --rm -T --entrypoint sh note -c :
  echo $EPOCHREALTIME
  systemctl --user start cronrig-timed-note
  ended=$EPOCHREALTIME
  stat --format %.6Z $root/state/notes/*.md
  echo $ended`;

const vps = await bootVps();
const model = await startSampleModel();
try {
  await installCronrig(vps);
  const rig = await initRig(vps, "timed", {
    "rig.yaml": rigYaml(await vps.expose(model.url), { name: "timed" }),
    "jobs/note.yaml": SAMPLE_JOB,
    "prompts/note.md": "Write the note for {{date}}.\n",
    "schemas/note.yaml": { ...SAYING, additionalProperties: true },
  });
  // A root that has run nothing, in which the open slot is due again at each round.
  await rig.sh(`cronrig resume note; cp --archive ${rig.root} ~/unused-root`);
  await rig.deploy();
  await rig.outcome("note", "committed");
  await rig.sh("systemctl --user stop 'cronrig-*'");

  const rounds = [];
  while (rounds.length < ROUNDS) {
    const { stdout } = await vps.user(ROUND);
    const [first, start, commit, end] = stdout.split("\n").map((line) => Number(line) * 1000);
    rounds.push({ emptyMs: start - first, commitMs: commit - start, endMs: end - start });
  }
  console.log(JSON.stringify(rounds));
} finally {
  model.stop();
  await vps.dispose();
}
