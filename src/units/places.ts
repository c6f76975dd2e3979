// Where a rig's things are, under the home folder. Units cannot follow XDG variables, so nothing does.

export const UNIT_FOLDER = ".config/systemd/user";
export const CONFIG_FOLDER = ".config/cronrig";

export function defaultRootOf(rig: string): string {
  return `.local/state/cronrig/${rig}`;
}

export function secretsOf(rig: string): string {
  return `${CONFIG_FOLDER}/${rig}/secrets`;
}

/** It holds releases/, and the links `current` and `previous`. */
export function deploymentOf(rig: string): string {
  return `.local/share/cronrig/${rig}`;
}
