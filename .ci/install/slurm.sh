#!/usr/bin/env bash
# Slurm, of which test/real/support/slurm.ts starts a throwaway cluster.
set -euo pipefail

if command -v slurmctld slurmd srun munged bwrap ip | wc -l | grep -qx 6; then exit 0; fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  slurmctld slurmd slurm-client munge bubblewrap iproute2
