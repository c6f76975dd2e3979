#!/usr/bin/env bash
# The files of a Debian 13 machine, which test/real/support/vps.ts boots as a throwaway VPS.
set -euo pipefail

tree="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/vps"

# What a VPS comes with, then what docs/deployment.md installs, then what other pages add.
packages=(
  systemd systemd-sysv dbus libpam-systemd iproute2 procps ca-certificates tzdata curl libatomic1
  git dbus-user-session docker.io docker-cli docker-compose docker-buildx
  rootlesskit slirp4netns uidmap iptables
  bubblewrap restic
)
wanted="${packages[*]}"

if ! command -v debootstrap >/dev/null || ! command -v systemd-nspawn >/dev/null; then
  apt-get update --quiet
  DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes debootstrap systemd-container
fi

if [[ "$(cat "$tree/.packages" 2>/dev/null)" == "$wanted" ]]; then exit 0; fi

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands the field, not the shell.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}
if [[ -z "$(debian_mirror)" ]]; then apt-get update --quiet; fi

rm -rf --one-file-system "$tree"
mkdir -p "$tree"
# In a mount namespace of its own, so that an interruption leaves nothing mounted in the tree.
unshare --mount debootstrap --variant=minbase --include="${wanted// /,}" \
  trixie "$tree" "$(debian_mirror)"
rm -f "$tree"/var/cache/apt/archives/*.deb

# Written last: a tree without it is unfinished.
echo "$wanted" >"$tree/.packages"
