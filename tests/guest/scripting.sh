#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The tracepoints, through ftrace, and the scripts of tools/bpftrace.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

TRACING=/sys/kernel/tracing

# watch_events 'EVENT...' COMMAND...: leaves the events' lines in the file events.
watch_events() {
	local event

	echo 4096 >$TRACING/buffer_size_kb
	echo mono >$TRACING/trace_clock
	echo 0 >$TRACING/options/context-info
	for event in $1; do
		echo 1 >"$TRACING/events/dstrace/dstrace_$event/enable"
	done
	trap 'echo 0 >$TRACING/events/dstrace/enable' EXIT
	"${@:2}"
	echo 0 >$TRACING/events/dstrace/enable
	grep ^dstrace_ $TRACING/trace >events
	: >$TRACING/trace
}

# run_script NAME COMMAND...: leaves its maps in the file out.
run_script() {
	needs bpftrace
	expect_status 0 bpftrace -c "$ROOT/build/bin/dstrace record -b bts ${*:2}" \
		"$ROOT/tools/bpftrace/$1.bt"
}

test_branches_equal_single_stepping() {
	watch_events 'batch branch' "${RECORD[@]}" -- calls
	awk -F '[ =]' '/^dstrace_branch/ { print $7, $9, $11 }' events | by-thread >branches
	expect_same_file branches "$STEPS/calls"
	expect_equal "$(awk -F '[ =]' '/^dstrace_batch/ { sum += $9 / $11 } END { print sum }' events)" \
		"$(grep -c ^dstrace_branch events)"
}

test_samples_equal_the_recording() {
	watch_events sample dstrace record -b pebs -e instructions -c 200 -- loops
	awk -F '[ =]' '{ print $7, $9 }' events >seen
	dstrace show --format raw | grep -v gap >recorded
	expect_same_file seen recorded
}

test_pt_batches() {
	watch_events batch dstrace record -b pt -- loops
	expect_match events '^dstrace_batch: unit=2 pid=[0-9]+ tid=[0-9]+ size=[1-9][0-9]+ record_size=1$'
}

test_gap() {
	watch_events gap dstrace run -b bts --stop-on twice -- calls
	expect_match events '^dstrace_gap: unit=1 pid=[0-9]+ tid=[0-9]+ reason=6 lost=0$'
}

# The program has gone when the maps are printed, so they have addresses for names.
test_hot_targets() {
	run_script hot-targets -- calls
	sed -n 's/^@targets\[\(.*\)\]: \(.*\)/\2 \1/p' out | sort >counted
	awk 'NF == 2 { count[$2]++ } END { for (to in count) print count[to], to }' "$STEPS/calls" |
		sort >stepped
	expect_equal "$(wc -l <counted)" 20
	expect_equal "$(comm -23 counted stepped)" ''
	expect_equal "$(sort -n counted | tail -n 1)" "$(sort -n stepped | tail -n 1)"
}

test_indirect_calls() {
	run_script indirect-calls -- calls
	sed -n 's/^@calls\[\(.*\), \(.*\)\]: \(.*\)/\1 \2 \3/p' out | sort >counted
	objdump -d "$PROGRAMS/calls" | awk -F : '/\tcall +\*/ { sub(/ */, "0x", $1); print $1 }' >sites
	awk 'NR == FNR { site[$1]; next } $1 in site { count[$0]++ }
		END { for (call in count) print call, count[call] }' sites "$STEPS/calls" | sort >stepped
	expect_same_file counted stepped
}

# migrate sleeps for a millisecond at every third of its 40 hops.
test_wait_reasons() {
	local reason counted

	run_script wait-reasons -- migrate
	dstrace show --format=raw --switches >raw
	for reason in blocked preempted; do
		counted=$(sed -n "s/^@waits\[migrate, $reason\]: //p" out)
		expect_equal "${counted:-0}" "$(grep -c " out $reason " raw)"
	done
	expect_match out '^@wait_us\[migrate, blocked\]: [1-9][0-9]{3}'
}

run_tests "$@"
