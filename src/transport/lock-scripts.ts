import { sh } from './quote.ts';

/** A lock that is not renewed for this long lapses, as when the controller's link is cut. */
export const LEASE_SECONDS = 30;

/*
 * A lock is a process, not a file: it needs no disk, every user sees it, and it does not outlive a reboot. Its command
 * line holds the claim. It shows itself before it looks for others, so two can never both find the host free. Where
 * /proc hides other users' processes, flock on a folder that everyone can open keeps them apart; it may also
 * have been taken by this same run, under another name of the host.
 */
const HOLDER = String.raw`
mark=$1 own=$mark$2 shell=$3 folder=$4 left=${LEASE_SECONDS}
trap 'left=${LEASE_SECONDS}' USR1
processes() { if [ -d /proc/self ]; then cat /proc/[0-9]*/cmdline; else ps -Aww -o args=; fi | tr '\0 ' '\n\n'; }
taken=
if [ -n "$folder" ] && [ -r "$folder" ] && command -v flock >/dev/null; then exec 9<"$folder"; flock -n 9 || taken=1; fi
others=$(processes | grep "^$mark." | grep -v "^$own@")
[ -z "$others" ] || { echo held "$others"; exit; }
[ -z "$taken" ] || [ -n "$(processes | grep "^$own@" | grep -vxF "$own@$shell")" ] || { echo held; exit; }
echo "taken $$"
exec >/dev/null
while [ $((left -= 1)) -ge 0 ] && kill -0 "$shell" && ! grep -qs '^State:.Z' "/proc/$shell/status"; do sleep 1 9<&-; done`;

/** Prints `taken PID`, or `held` and the other runs' marks and claims. An empty `scope` is the whole machine. */
export function takeScript(scope: string, claim: string): string {
  // A machine sees the processes of its containers, whose locks are not its own.
  return sh`PATH=$PATH:/usr/bin:/bin; cd /
mark=deployctl-lock:$(readlink /proc/self/ns/pid 2>/dev/null | tr -dc 0-9):${scope}:
echo "$(sh -c ${HOLDER} "$mark"${claim}@$$ "$mark" ${claim} $$ ${scope ? '' : '/etc'} </dev/null 2>/dev/null &)"`;
}

/** Fails if the process no longer holds the claim. */
export function signalScript(signal: 'USR1' | 'KILL', pid: string, claim: string): string {
  return sh`{ [ ! -d /proc/self ] || tr '\0' ' ' </proc/${pid}/cmdline | grep -qF -e ${claim}; } && kill -s ${signal} ${pid}`;
}
