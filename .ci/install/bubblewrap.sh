#!/usr/bin/env bash
# bubblewrap, and the `ps` with which test/real/support/sandbox-suite.ts looks for survivors.
set -euo pipefail

if command -v bwrap >/dev/null && command -v ps >/dev/null; then exit 0; fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap procps
