#!/usr/bin/env bash
# A real agent harness, and GitHub's description of its API. Both are too large for package.json.
set -euo pipefail

prefix="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/agents"
packages=(@mariozechner/pi-coding-agent@0.73.1 @octokit/openapi@24.0.0)

# The harness's test brings up loopback in a network namespace.
if ! command -v ip >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq iproute2
fi

if [[ "$(cat "$prefix/.packages" 2>/dev/null)" == "${packages[*]}" ]]; then exit 0; fi
mkdir -p "$prefix"
npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --save-exact "${packages[@]}"

# Written last: a folder without it is unfinished.
echo "${packages[*]}" >"$prefix/.packages"
