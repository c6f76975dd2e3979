// The node's half of a task. It needs bash, GNU tar, gzip, flock and bubblewrap, and no cronrig.
//
// stdin:  the mark; bubblewrap's hidden words; its open words; the tree; agents/; what the program
//         is told. The end of stdin, which a dead runner also brings about, kills the program.
// stdout: the mark and "started"; what the program says; the mark and its exit code; the tree.
//
// The program never sees the mark, so it cannot forge its own end.
export const NODE_SCRIPT = String.raw`
set -o pipefail
export PATH=/usr/local/bin:/usr/bin:/bin
umask 077
read -r mark talks || exit
unfit() { printf '\0%s unfit %s\n' "$mark" "$SLURMD_NODENAME: $*"; exit; }
remove() { chmod -R u+rwX "$1"; rm -rf "$1"; } 2>/dev/null
receive() {
  while read -r size; do
    [ "$size" = 0 ] && return
    head -c "$size" || return
  done
  return 1
}
stop() {
  grep -qs exit-code status && return
  pid=$(sed -n 's/.*"child-pid": *\([0-9]*\).*/\1/p' status)
  [ "$pid" ] || pid=$sandbox
  kill -KILL $pid
} 2>/dev/null

for tool in bwrap tar gzip flock; do
  command -v $tool >/dev/null || unfit "$tool is not installed"
done
[ -d "$TMPDIR" ] || TMPDIR=/tmp
# A task holds a lock on its folder, so one without a lock was left by a power cut or a SIGKILL.
find "$TMPDIR" -maxdepth 1 -type d -name 'cronrig-task.*' -uid $UID -mmin +1 2>/dev/null |
  while read -r old; do flock -n "$old" true && remove "$old"; done
dir=$(mktemp -d "$TMPDIR/cronrig-task.XXXXXXXX") && cd "$dir" || unfit "cannot write to $TMPDIR"
exec 9<. && flock 9
trap 'trap "" TERM USR2 PIPE; stop; kill $listener 2>/dev/null; wait $sandbox; remove "$dir"' EXIT
trap 'exit 1' HUP INT TERM USR2 PIPE

mapfile -d '' hidden < <(receive)
mapfile -d '' words < <(receive)
mkdir agents tmp && mkfifo told && : >status
for place in . agents; do
  receive | tar -xzp --no-same-owner -C $place 2>complaint || unfit "$(head -n 1 complaint)"
done
chmod 700 .

printf '\0%s started\n' "$mark"
if [ "$talks" = true ]; then exec 5>&1; else exec 5>&2; fi
umask 022
env -i "$(command -v bwrap)" --json-status-fd 3 --args 4 ${all("words")} \
  3>status 4< <(printf '%s\0' ${all("hidden")}) <told >&5 5>&- 9<&- &
sandbox=$!
{ receive >told; while read -r _; do :; done; stop; } <&0 >/dev/null 2>&1 9<&- 5>&- &
listener=$!
wait $sandbox 2>/dev/null
code=$?
# bubblewrap reports an exit code only for a program that it has started.
[ $code = 1 ] && ! grep -q exit-code status && unfit "bubblewrap cannot make a sandbox"
echo exit-code >status
sandbox=$listener

printf '\0%s exited %s\n' "$mark" $code
chmod -R u+rwX work io
# tar would pass over a socket in silence.
find work io -type s -execdir sh -c 'rm "$1" && mkfifo "$1"' sh {} ';'
tar -c --format=gnu --hard-dereference work io | gzip -1
`;

/** Every word of a bash array, in a form that a template cannot spell. */
function all(array: string): string {
  return `"\${${array}[@]}"`;
}
