#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The CPUs on which the Debug Store area is ours, not perf's.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

DS_AREA=$((0x600))
[[ -e /dev/cpu/0/msr ]] || insmod "${DSTRACE_KERNEL?}/msr.ko" allow_writes=on

# has_area CPU
has_area() {
	local value

	value=$(dd if="/dev/cpu/$1/msr" bs=8 count=1 skip=$DS_AREA iflag=skip_bytes status=none |
		od -An -tx8)
	[[ $value =~ ^\ [0-9a-f]{16}$ ]] || fail "cannot read IA32_DS_AREA of CPU $1"
	[[ $value == *[1-9a-f]* ]]
}

has_no_area() {
	! has_area 0 && ! has_area 1
}

test_register_is_cleared_on_release() {
	start_recorder -C 0-1 --last 10
	has_area 0
	has_area 1
	stop_recorder INT
	wait_for has_no_area
}

# The virtual machine cannot sleep, so this does to the register what a sleep does.
test_register_is_restored_when_it_was_lost() {
	start_paced taskset -c 1 "${RECORD[@]}" -- stages
	wait_for has_state "$task" S
	has_area 1
	dd if=/dev/zero of=/dev/cpu/1/msr bs=8 count=1 seek=$DS_AREA oflag=seek_bytes status=none
	! has_area 1 || fail "the register is still set"
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
}

# With a limit of 0 the kernel prints about a handler whenever it was slower than ever before.
test_slow_nmi_handlers_cost_no_branches() {
	local limit=/sys/kernel/debug/x86/nmi_longest_ns before

	before=$(<$limit)
	echo 0 >$limit
	rmmod dstrace
	insmod "$DSTRACE_MODULE"
	expect_status 0 "${RECORD[@]}" -- loops
	echo "$before" >$limit
	expect_steps loops
	dmesg >log
	expect_match log 'NMI handler .dstrace_nmi_first'
	expect_no_match log 'NMI handler .dstrace_nmi_last'
}

test_pebs_is_refused_with_the_reason() {
	expect_status 0 dstrace info
	expect_match out "^PEBS: +unavailable: .*${GENERATION?}"
	expect_refusal 125 "$GENERATION.*use BTS" dstrace record -b pebs -- true
}

run_tests "$@"
