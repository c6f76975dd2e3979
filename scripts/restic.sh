#!/bin/sh
# How cronrig runs restic. The repository and its secrets come in the environment, never as
# arguments, which any user of the machine could read.
set -eu
: "${RESTIC_REPOSITORY:?}" "${RESTIC_PASSWORD:?}"
umask 077

if ! command -v restic >/dev/null; then
  echo "restic is not installed. As root, run: apt-get install restic" >&2
  exit 127
fi

# If cronrig is killed, restic must not go on alone with a copy that the next backup removes.
if command -v setpriv >/dev/null; then
  exec setpriv --pdeathsig INT nice restic "$@"
fi
exec nice restic "$@"
