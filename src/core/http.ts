export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** The one deadline: it covers connecting, the headers and the whole body. */
  signal: AbortSignal;
  /** The longest body to take, after decompression. Default: `LIMITS.replyBytes`. */
  maxBytes?: number;
}

export interface HttpReply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: Buffer;
}

/**
 * One exchange. A redirect is a reply like any other and is never followed here. Rejects with a
 * Fault that names the host but never the path, which may be a secret, or with the signal's reason.
 */
export type Http = (request: HttpRequest) => Promise<HttpReply>;
