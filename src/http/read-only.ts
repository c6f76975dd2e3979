import { Fault } from "../core/errors.ts";
import type { Http, HttpReply } from "../core/http.ts";

/** For trials: nothing but GET, and each address only once, however many days are played. */
export function readOnly(http: Http): Http {
  const replies = new Map<string, Promise<HttpReply>>();
  return (request) => {
    if ((request.method ?? "GET") !== "GET") {
      return Promise.reject(
        new Fault("not sent, since a dry run or rehearsal makes only GET requests"),
      );
    }
    const reply = replies.get(request.url) ?? http(request);
    replies.set(request.url, reply);
    return reply;
  };
}
