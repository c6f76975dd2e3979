#!/usr/bin/env bash
# The NATS server, for test/real/nats.test.ts.
set -euo pipefail

if [ -x /usr/sbin/nats-server ]; then exit 0; fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq nats-server
