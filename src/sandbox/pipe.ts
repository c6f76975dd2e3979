import { execFileSync } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";

/** Node's own pipes to a child are sockets, with which a script's `>/dev/stderr` fails. */
export function realPipe(path: string): { reader: Readable; writerFd: number } {
  execFileSync("mkfifo", ["-m", "600", "--", path], { env: { PATH: "/usr/bin:/bin" } });
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writerFd = openSync(path, constants.O_WRONLY);
  return { reader: new Socket({ fd, writable: false }), writerFd };
}
