#!/usr/bin/env bash
# Gitea, for test/real/support/gitea.ts, and the sandbox that the agents of those tests run in.
set -euo pipefail

if ! command -v bwrap >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap
fi

prefix="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/gitea"
if "$prefix/bin/gitea" --version 2>/dev/null; then exit 0; fi
rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'gitea=1.25'
