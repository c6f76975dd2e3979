import type { ChannelSettings, SecretRef } from "../core/channel.ts";
import { isObject, type Json, own } from "../core/json.ts";
import { mapValues } from "../core/shape.ts";
import { suggest } from "../core/text.ts";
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
  if (file.alerts !== undefined && !own(channels, file.alerts)) {
    const hint = suggest(file.alerts, Object.keys(channels));
    place.at("alerts").complain(`rig.yaml has no channel "${file.alerts}". Add it. ${hint}`);
  }
  return channels;
}

export function secretsOfChannel({ url, token }: ChannelSettings): string[] {
  return secretsAmong([url, token]);
}

export function secretsAmong(values: (string | SecretRef | undefined)[]): string[] {
  return values.flatMap((value) => (typeof value === "object" ? [value.secret] : []));
}
