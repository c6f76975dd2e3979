import { domainToASCII } from "node:url";
import { Fault } from "../core/errors.ts";

/** Which hosts a job may fetch from, on any port. */
export class HostPolicy {
  constructor(private readonly hosts: string[]) {}

  check({ hostname }: URL): void {
    const name = hostname.replace(/\.$/, "");
    const allowed = (host: string): boolean =>
      host.startsWith("*.") ? name.endsWith(host.slice(1)) : name === host;
    if (this.hosts.some(allowed)) return;
    throw new Fault(`the job may not reach ${name}. If it should, add that to hosts`);
  }
}

/** `example.org` or `*.example.org`, spelt as an address's host will be. */
export function parseHost(text: string): string {
  const [, wild = "", rest = ""] = /^(\*\.)?(.*?)\.?$/s.exec(text.trim()) ?? [];
  const host = /^\[.*\]$|^[^/:*@\s]+$/.test(rest) ? domainToASCII(rest) : "";
  if (host !== "") return wild + host;
  const meant = URL.parse(text.includes("://") ? text : `http://${text}`)?.hostname;
  const example = meant && !meant.includes("*") ? meant : "example.org or *.example.org";
  throw new Fault(`"${text}" is not a host's name. Write only the name, as in ${example}`);
}
