import type { ChannelSettings, SecretRef } from "../core/channel.ts";
import { isObject, type Json } from "../core/json.ts";
import { mapValues } from "../core/shape.ts";
import { checkNamed } from "./named.ts";
import type { Place } from "./problems.ts";
import type { RigFile } from "./rig-format.ts";

/** Where `channels` is wrong, its names get stand-ins, so that no step is blamed for using one. */
export function checkChannels(
  file: Partial<RigFile>,
  written: Json,
  place: Place,
): Record<string, ChannelSettings> {
  const named = isObject(written) && isObject(written.channels) ? written.channels : {};
  const channels =
    file.channels ?? mapValues(named, (): ChannelSettings => ({ type: "webhook", url: "" }));
  for (const [name, { type, url }] of Object.entries(file.channels ?? {})) {
    if (typeof url !== "string" || url.startsWith("http") === (type !== "nats")) continue;
    const scheme = type === "nats" ? "nats:// or tls://" : "https:// or http://";
    place
      .at("channels", name, "url")
      .complain(`a ${type} address starts with ${scheme}. Correct it`);
  }
  if (file.alerts !== undefined) checkNamed("channel", channels, file.alerts, place.at("alerts"));
  return channels;
}

/** The channels that hear of every run's outcome. */
export function subscribersOf(
  channels: Record<string, ChannelSettings>,
): [string, ChannelSettings][] {
  return Object.entries(channels).filter(([, { type, outcomes }]) => outcomes ?? type === "nats");
}

export function secretsOfChannel({ url, token }: ChannelSettings): string[] {
  return secretsAmong([url, token]);
}

export function secretsAmong(values: (string | SecretRef | undefined)[]): string[] {
  return values.flatMap((value) => (typeof value === "object" ? [value.secret] : []));
}
