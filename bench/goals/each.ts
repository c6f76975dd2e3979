import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { SampleRig } from "../harness/rig.ts";
import type { Goal } from "../harness/table.ts";

const [ITEMS, PARALLEL, ANSWER_MS] = [160, 16, 500];

const JOB = `schedule: "0 * * * *"
steps:
  - each:
      items: ${JSON.stringify([...Array(ITEMS).keys()])}
      parallel: ${PARALLEL}
      steps:
        - ask: { text: "Write note {{item}}.", schema: note }
`;

export const each: Goal = async (bench) => {
  const slowModel = createServer((asked, response) => {
    const { url = "", method, headers } = asked;
    setTimeout(() => {
      const onward = request(new URL(url, bench.model.url), { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
      asked.pipe(onward);
    }, ANSWER_MS);
  });
  await once(slowModel.listen(0, "127.0.0.1"), "listening");
  try {
    const { port } = slowModel.address() as AddressInfo;
    const rig = new SampleRig(bench, { note: JOB }, `http://127.0.0.1:${port}/v1`);
    const { ours } = await bench.compare(3, { ours: () => rig.fire(ITEMS) });
    const work = "`each`, 16 at once (wall time)";
    const theirs = (ITEMS / PARALLEL) * ANSWER_MS;
    return [{ work, ours: ours.wallMs, against: "the ideal", theirs, most: 1.2 }];
  } finally {
    slowModel.close().closeAllConnections();
  }
};
