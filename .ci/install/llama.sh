#!/usr/bin/env bash
# llama.cpp's server, for test/real/support/llama.ts.
set -euo pipefail

prefix="${CRONRIG_TEST_CACHE:-/var/cache/cronrig-test}/llama"
if "$prefix/bin/llama-server" --version 2>/dev/null; then exit 0; fi

# What an interrupted installation left would make micromamba refuse the folder.
rm -rf "$prefix"
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'llama.cpp=*=cpu*'
"$prefix/bin/llama-server" --version
