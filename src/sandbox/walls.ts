import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { INSIDE, type Task } from "../core/sandbox.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** What programs need to start, and no more of /etc, which holds other services' passwords. */
const SETTINGS = [
  "alternatives",
  "ld.so.cache",
  "localtime",
  "nsswitch.conf",
  "passwd",
  "group",
  "hosts",
];
const NETWORK_SETTINGS = [
  "resolv.conf",
  "ssl/certs",
  "ssl/openssl.cnf",
  "pki/tls/certs",
  "pki/ca-trust",
];

export const AGENT_PATH = `${INSIDE.agents}:${INSIDE.agents}/node_modules/.bin`;

/** The bubblewrap command that runs a task, with the host's programs and none of its data. */
export function bubblewrapWords(
  task: Pick<Task, "dir" | "agents" | "network" | "command">,
  lent: string[],
  machine: "here" | "elsewhere" = "here",
): string[] {
  const settings = [...SETTINGS, ...(task.network ? NETWORK_SETTINGS : [])].map(
    (name) => `/etc/${name}`,
  );
  const path = `${AGENT_PATH}:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
  return [
    ["--unshare-all", "--unshare-user", ...(task.network ? ["--share-net"] : [])],
    ["--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "sandbox"],
    ["--proc", "/proc", "--dev", "/dev"],
    ...(["work", "io", "tmp"] as const).map((name) => [
      "--bind",
      join(task.dir, name),
      INSIDE[name],
    ]),
    ...(machine === "here" ? systemHere() : SYSTEM.map((each) => ["--ro-bind-try", each, each])),
    ...[...settings, ...nodeFiles()].map((each) => ["--ro-bind-try", each, each]),
    ...lent.map((each) => ["--ro-bind", each, each]),
    task.agents === undefined ? [] : ["--ro-bind", task.agents, INSIDE.agents],
    ["--remount-ro", "/", "--chdir", INSIDE.work, "--setenv", "PATH", path],
    // When the first process of a namespace ends, the kernel kills the rest before it tells anyone.
    // `exec` finds a program, and never one of the shell's own words.
    ["--as-pid-1", "--", "/bin/sh", "-c", '(exec "$@"); exit $?', "sh", ...task.command],
  ].flat();
}

function systemHere(): string[][] {
  return SYSTEM.filter((folder) => existsSync(folder)).map((folder) =>
    lstatSync(folder).isSymbolicLink()
      ? ["--symlink", readlinkSync(folder), folder]
      : ["--ro-bind", folder, folder],
  );
}

/** Node may be installed in a home folder. Only it and its global packages are lent. */
function nodeFiles(): string[] {
  const prefix = dirname(dirname(realpathSync(process.execPath)));
  if (prefix === "/usr" || prefix.startsWith("/usr/")) return [];
  const whole = existsSync(join(prefix, "lib/node_modules"));
  return whole ? [join(prefix, "bin"), join(prefix, "lib")] : [process.execPath];
}
