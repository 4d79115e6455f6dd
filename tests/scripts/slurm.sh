#!/usr/bin/env bash
# Runs scripts/slurm.sh and `convrig nightly --shards` against a real Slurm of one node, which it
# starts in a scratch folder, on the loopback address and with a key of its own.
# Exits 77, which means skipped, where it cannot.
# shellcheck disable=SC2016 # a name that looks like a command must stay text
set -euo pipefail
PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null || { echo "skipped: there is no $program" && exit 77; }
done
((EUID == 0)) || { echo "skipped: slurmd needs root" && exit 77; }

source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
daemons=()
finish() {
    (($? == 0)) || tail -n 20 "$scratch"/*.log "$scratch"/*/*.log || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$scratch"
}
trap finish EXIT
cd "$scratch"
chmod 755 .
port=$((20000 + $$ % 10000))
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=one NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=1
PartitionName=all Nodes=one Default=YES
END
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file=munge.key --socket="$scratch/munge.socket" \
    --pid-file=munge.pid --seed-file=munge.seed &>munged.log &
daemons+=($!)
timeout 20 bash -c 'until [[ -S munge.socket ]]; do sleep 0.1; done'
slurmctld -D &>slurmctld.log &
daemons+=($!)
timeout 20 bash -c 'until scontrol ping &>/dev/null; do sleep 0.1; done'
slurmd -D -N one &>slurmd.log &
daemons+=($!)

# expect CODE ARGUMENT...
expect() {
    local code=0
    timeout 200 "$source/scripts/slurm.sh" --convrig "$CONVRIG" --shards 2 --out 'the 100% run' \
        --wait "${@:2}" || code=$?
    ((code == $1)) || { echo "exit code $code, not $1" && return 1; }
}

job=(run --backend cpu-im2col --rounds 6 --case
    '{name: "a $(b)", input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], sweep: {batch: [1, 2, 3]}}')
expect 0 --sbatch=--partition=all -- "${job[@]}"
[[ $(grep -cF 'a $(b)/batch=' 'the 100% run/merged.csv') == 3 && -s 'the 100% run/report.html' ]]
expect 2 -- "${job[@]}"
# The stored shards are whole and pass, but they are not this job's.
expect 2 --resume -- "${job[@]}" --seed 1

# night CODE COST OPTION...
night() {
    local code=0
    cc -shared -fPIC -I"$source/include" "$source/tests/plugins/paced.c" -DCOST="$2" -DHANGS=2 -o p.so
    LD_PRELOAD=$scratch/clock.so ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 \
        timeout "${PATIENCE:-200}" "$CONVRIG" nightly "${job[@]:3}" --plugin p.so --dir 'my nights' \
        --shards 2 --sbatch --partition=all "${@:3}" >night.log || code=$?
    ((code == $1)) || { echo "exit code $code, not $1" && return 1; }
}

cc -shared -fPIC "$source/tests/plugins/virtual_clock.c" -o clock.so
night 0 1000 --label first
night 3 1020 --label second
grep -q 'slower: .* (first) to .* (second)' night.log
[[ $(grep -c 'reproduce: ' 'my nights/junit.xml') == 3 && $(find 'my nights/runs' -type f | wc -l) == 2 ]]
# A night that is stopped stores nothing, and leaves no job behind.
touch hang
PATIENCE=3 night 124 1000
timeout 60 bash -c 'while [[ $(squeue --noheader) ]]; do sleep 0.2; done'
[[ $(find 'my nights/runs' -type f | wc -l) == 2 ]]
