import type { Service } from "./service.ts";

export const webhook: Service = {
  limit: Infinity,
  size: (text) => text.length,
  request: (message) => ({ headers: { "idempotency-key": message.key }, body: message }),
};
