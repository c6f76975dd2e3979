#!/usr/bin/env bash
# A real agent that speaks the Agent Client Protocol, and what confines it.
set -euo pipefail

if ! command -v bwrap >/dev/null || ! command -v ip >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap iproute2
fi

version=1.19.5
prefix="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/acp"
if [ -e "$prefix/$version" ]; then exit 0; fi
rm -rf "$prefix"
mkdir -p "$prefix"
npm install --prefix "$prefix" --no-audit --no-fund --ignore-scripts "opencode-ai@$version"
touch "$prefix/$version"
