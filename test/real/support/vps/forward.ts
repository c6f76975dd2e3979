import { once } from "node:events";
import { spawn } from "node:child_process";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";

// A socket stays in the network where it was made, whichever process then holds it.
const LISTEN_AND_HAND_OVER = `
  const server = require("node:net").createServer();
  server.listen(0, process.argv[1], () => process.send("", server, () => process.exit()));
`;

/** Listens on `address` in another network namespace, for a loopback port of this one. */
export async function forward(network: string, address: string, targetPort: number) {
  const command = [`--net=${network}`, process.execPath, "-e", LISTEN_AND_HAND_OVER, address];
  const child = spawn("nsenter", command, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const [, server] = (await once(child, "message")) as [string, Server];

  server.on("connection", (near) => {
    const far = connect(targetPort, "127.0.0.1");
    relay(near, far);
    relay(far, near);
  });
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() };
}

function relay(from: Socket, to: Socket) {
  from.on("error", () => to.destroy()).pipe(to);
}
