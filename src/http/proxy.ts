import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import { Fault } from "../core/errors.ts";

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** The proxy that the environment names for this address, if any. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  if (LOOPBACK.test(url.hostname)) return undefined;
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const address = variable(env, name);
  if (!address) return undefined;
  const exceptions = variable(env, "NO_PROXY").toLowerCase();
  if (exceptions.split(/[,\s]+/).some((entry) => covers(entry, url))) return undefined;

  const proxy = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (proxy?.protocol === "http:" || proxy?.protocol === "https:") return proxy;
  // The value may hold a password, so it is not shown.
  throw new Fault(`${name} is not an HTTP proxy's address. Write it as http://HOST:PORT`);
}

/** One agent for each request, so that its signal also ends a tunnel that never opens. */
export async function proxyAgent(proxy: URL, url: URL, signal: AbortSignal): Promise<Agent> {
  if (url.protocol === "https:") {
    const { HttpsProxyAgent } = await import("https-proxy-agent");
    return new HttpsProxyAgent(proxy, { signal });
  }
  const { HttpProxyAgent } = await import("http-proxy-agent");
  return new HttpProxyAgent(proxy, { signal });
}

function variable(env: NodeJS.ProcessEnv, name: string): string {
  return (env[name.toLowerCase()] || env[name] || "").trim();
}

/** As in curl, a name covers its subdomains too. */
function covers(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  if (entry.includes("/")) return isInRange(url.hostname.replace(/^\[|\]$/g, ""), entry);
  const name = entry.replace(/^\*?\./, "");
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return [url.hostname, `${url.hostname}:${port}`].some(
    (host) => host === name || host === `[${name}]` || (name !== "" && host.endsWith(`.${name}`)),
  );
}

/** Only an address can be in a range such as 10.0.0.0/8: a name is not looked up for this. */
function isInRange(address: string, range: string): boolean {
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(address);
  if (version === 0 || isIP(network) !== version) return false;
  if (Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const ranges = new BlockList();
  ranges.addSubnet(network, Number(bits), family);
  return ranges.check(address, family);
}
