#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Unmodified perf on the module's PMU, where the kernel has no intel_bts.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

PERF_RECORD=(perf record -q --no-buildid --no-bpf-event --per-thread)
PMUS=/sys/bus/event_source/devices

# Leaves the files decoded and branches. A kernel address would stay in the second.
perf_script() {
	perf script --itrace=be -F tid,ip,addr >decoded
	awk '$3 == "=>" { print $1, "0x" $2, "0x" $4 }' decoded | by-thread >branches
}

expect_perf_steps() {
	perf_script
	expect_no_match decoded 'error'
	expect_same_file branches "$STEPS/$1"
}

test_sysfs() {
	expect_equal "$(<$PMUS/intel_bts/caps/driver)" dstrace
	expect_equal "$(<$PMUS/intel_bts/caps/record_size)" 24
	expect_equal "$(<$PMUS/intel_bts/format/drain_ms)" config:0-15
}

test_equals_single_stepping() {
	"${PERF_RECORD[@]}" -e intel_bts//u migrate
	expect_perf_steps migrate
	expect_status 0 dstrace show -i perf.data --format raw
	by-thread <out >branches
	expect_same_file branches "$STEPS/migrate"
}

# With the kernel's own intel_pt. All three programs have their code at the same addresses.
test_pt_without_times_spans_execs() {
	"${PERF_RECORD[@]}" -e intel_pt//u become "$PROGRAMS/become" "$PROGRAMS/calls"
	dstrace show -i perf.data --format raw | by-thread >branches
	expect_no_match branches gap
	expect_last_steps calls 9000
	dstrace show -i perf.data | expect_calls wander 2
}

test_signals_and_faults() {
	"${PERF_RECORD[@]}" -e intel_bts/drain_ms=1/u signals
	expect_perf_steps signals
}

test_throttled_group_leaves_no_hole() {
	throttled "${PERF_RECORD[@]}" -e '{intel_bts//u,instructions/period=1000/u}' -d loops
	perf report --stats >stats
	expect_match stats ' THROTTLE events'
	perf script --itrace=be -F tid,ip,event,addr >decoded
	awk '$2 ~ /^branches/ { print $1, "0x" $3, "0x" $5 }' decoded | by-thread >branches
	expect_same_file branches "$STEPS/loops"
}

# The area holds two stages but not three, and its watermark is within the second.
test_reader_keeps_up() {
	start_paced "${PERF_RECORD[@]}" -m ,512K -e intel_bts//u stages
	proceed 2
	wait_for has_lines paced.out 3
	wait_for is_larger perf.data $((256 << 10))
	wait_for has_state "$started" S
	proceed 1
	expect_exit "$started" 0
	expect_perf_steps stages
}

is_larger() {
	(($(stat -c %s "$1") > $2))
}

test_snapshot() {
	"${PERF_RECORD[@]}" --snapshot=e -m ,32K -e intel_bts//u loops
	perf_script
	expect_last_steps loops 1000
	! has_lines branches 1400 || fail "32 KiB cannot hold so many branches"
}

test_truncation_is_reported() {
	start_paced "${PERF_RECORD[@]}" -m ,16K -e intel_bts//u stages
	kill -STOP "$started"
	proceed 1
	wait_for has_lines paced.out 2
	kill -CONT "$started"
	proceed 2
	expect_exit "$started" 0
	perf_script
	expect_match decoded 'Lost trace data'
	expect_status 0 dstrace show -i perf.data --format raw
	expect_match out ' gap '
}

# The two are switched in and out by different means, and here on one CPU.
test_beside_a_recording() {
	local recorder recorded

	start_paced taskset -c 1 "${RECORD[@]}" -- stages
	recorder=$started recorded=$task
	expect_status 255 "${PERF_RECORD[@]}" -e intel_bts//u -p "$recorded"
	dmesg >log
	expect_match log 'perf event intel_bts refused: another tracer is using BTS on this task'
	taskset -c 1 "${PERF_RECORD[@]}" -e intel_bts//u \
		sh -c "printf '   ' >pace; exec $PROGRAMS/loops"
	expect_exit "$recorder" 0
	expect_steps stages
	perf_script
	expect_last_steps loops 9000
}

# The task and its perf context outlive the module.
test_unloading() {
	local traced

	wait_for is_unhooked
	start_paced stages
	traced=$task
	start "${PERF_RECORD[@]}" -e intel_bts//u -p "$traced"
	wait_for is_pinned
	expect_status 1 rmmod dstrace
	expect_match err 'in use'
	expect_no_match /sys/kernel/debug/kprobes/list perf_event_mmap
	wait_for test -s perf.data
	kill -INT "$started"
	wait "$started" || (($? == 130))
	wait_for is_unhooked

	rmmod dstrace
	trap 'rmmod dstrace; insmod "$DSTRACE_MODULE"' EXIT
	proceed 3
	expect_exit "$traced" 0
	insmod "$DSTRACE_MODULE" intel_bts=0
	[[ ! -e $PMUS/intel_bts ]] || fail "the option was ignored"
	expect_equal "$(<$PMUS/dstrace_bts/caps/driver)" dstrace
}

# By an event, and by its area.
is_pinned() {
	(($(</sys/module/dstrace/refcnt) > 1))
}

test_stock_pmu_keeps_its_name() {
	[[ -e $PMUS/intel_bts && ! -e $PMUS/intel_bts/caps/driver ]] || fail "intel_bts is not stock"
	expect_equal "$(<$PMUS/dstrace_bts/caps/driver)" dstrace
}

run_tests "$@"
