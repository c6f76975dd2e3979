#!/usr/bin/env bash
# Both ends of the supported range: Debian 12's restic 0.14, and 0.18.
set -euo pipefail

if [ ! -x /usr/bin/restic ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq restic
fi

prefix="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/restic"
if "$prefix/bin/restic" version 2>/dev/null; then exit 0; fi
rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'restic=0.18'
