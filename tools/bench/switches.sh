#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Accesses to tracing MSRs at context switches. Stock intel_bts needs PTI off.

# shellcheck source=tools/bench/lib.bash
. "$(dirname "$0")/lib.bash"
run_in_guest --cpu haswell --append nopti

untraced() {
	measure naps 2000
	figure "MSR accesses in $(<out) untraced switches, $1" "$(statistic msr_reads msr_writes)" == 0
}

untraced 'module idle'

mkfifo ready
dstrace record -b bts -- sh -c 'echo $$ >ready; kill -STOP $$' 2>sleeper.err &
read -r sleeper <ready
# This file says "running" until the task is off its CPU.
until grep -q '^State:.T' "/proc/$sleeper/status" && ! grep -q running "/proc/$sleeper/syscall"; do
	sleep 0.1
done
untraced 'a traced task asleep'
kill -CONT "$sleeper"
wait $!

stock=$(per_switch perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -e intel_bts//u)
figure 'MSR accesses per switch out and in, stock intel_bts' "$stock" '>' 0
figure 'MSR accesses per switch out and in, dstrace' \
	"$(per_switch dstrace record -b bts --drain-period off)" '<=' "$stock"
figure '  with the timed drain, which perf lacks' "$(per_switch dstrace record -b bts)"
