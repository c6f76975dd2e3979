import type { Service } from "./service.ts";

export const ntfy: Service = {
  // From 4,096 bytes on, ntfy makes a message an attachment.
  limit: 4095,
  size: (text) => Buffer.byteLength(text),
  // Headers steer ntfy, so they hold only names that the operator chose.
  request: ({ rig, job, text }) => ({
    headers: { title: job === null ? rig : `${rig} ${job}` },
    body: text,
  }),
};
