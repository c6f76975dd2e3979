import { proxyFor } from "../http/proxy.ts";
import { type Finding, finding } from "./doctor.ts";
import type { Machine } from "./machine.ts";

const CONNECT = `const [host, port] = process.argv.slice(1);
const fail = (words) => { console.error(words); process.exit(1); };
require("net").connect(Number(port), host, () => process.exit(0))
  .on("error", (error) => fail(error.code ?? error.message))
  .setTimeout(5000, () => fail("no answer in 5 s"));`;

const LOCAL = /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/;

/** Opens one connection to a model's server, from where jobs run. It sends nothing. */
export async function reach(
  machine: Machine,
  name: string,
  url: URL,
  image: string | undefined,
): Promise<Finding> {
  const target = proxyFor(url, await machine.timerEnv()) ?? url;
  const port = target.port || (target.protocol === "https:" ? "443" : "80");
  const walls = ["--rm", "--read-only", "--cap-drop=ALL", "--pull=never", "--entrypoint=node"];
  const node = image ? ["docker", "run", ...walls, image] : [process.execPath];
  const host = target.hostname.replace(/^\[|\]$/g, "");
  const { ok, error } = await machine.try([...node, "-e", CONNECT, host, port]);
  const from = image ? "a container" : "this machine";
  return finding(
    "model",
    ok,
    `${name}: ${target.host} answers ${from}`,
    `${name}: ${target.host} cannot be reached from ${from} (${error})`,
    image && LOCAL.test(target.hostname)
      ? "In a container that address is the container itself. Set runtime: host, or have the " +
          "server listen on another of this machine's addresses (see: ip -brief address) and use that"
      : `Check models.${name}.url, and that its server is up: curl -I ${url.origin}`,
  );
}
