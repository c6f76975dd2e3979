#!/usr/bin/env bash
# The parts of a VPS that outlast a reboot: its disk, its network and its control group. Runs in
# new mount and network namespaces until its input closes, which happens even if the test is
# killed, and then removes everything.
set -euo pipefail
tree=$1 folder=$2 address=$3
shift 3
groups=("$@")

clean_up() {
  echo 1 >"${groups[0]}/cgroup.kill"
  for _ in {1..100}; do
    if find "${groups[@]}" -depth -type d -delete 2>/dev/null; then break; fi
    sleep 0.1
  done
  umount --lazy "$folder/disk" || true
  rm -rf --one-file-system "$folder"
}
trap clean_up EXIT

mkdir "${groups[@]}" "$folder"/{disk,changes,work,home}
mount --types overlay overlay "$folder/disk" \
  --options "lowerdir=$tree,upperdir=$folder/changes,workdir=$folder/work"

# The system's Docker would only slow the first boot: the deployment page turns it off.
rm -f "$folder"/disk/etc/systemd/system/*.wants/{docker,containerd}.*

# Loopback is the only interface, so there is no route out.
chroot "$folder/disk" ip link set lo up
chroot "$folder/disk" ip address add "$address/32" dev lo

echo ready
read -r _ || true
