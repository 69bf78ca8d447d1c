#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A task that is being recorded crashes the kernel, and kdump takes over.

# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

in_guest() {
	local steps

	steps=$(grep -c ^0x "${PATH%%:*}/steps/calls")
	crash-kernel || exit
	insmod "$DSTRACE_MODULE"
	mkfifo /run/cue
	dstrace record -b bts -- sh -c 'calls; read -r _ </run/cue; echo c >/proc/sysrq-trigger' &
	until (($(dstrace show --format raw 2>/dev/null | grep -Ec '( 0x4[0-9a-f]{5}){2}$') >= steps)); do
		sleep 1
	done
	echo >/run/cue
	wait
}

test_no_unit_runs_on_in_the_crash_kernel() {
	expect_match "$GUEST/console" 'the crash kernel runs'
	expect_boot_status 137
}

test_recording_opens_and_the_cut_is_reported() {
	expect_status 1 dstrace show -i "$GUEST/dstrace.data" --format raw
	expect_match err 'cut short at offset [0-9]+'
	grep -E '^[0-9]+( 0x4[0-9a-f]{5}){2}$' out | "$PROGRAMS/by-thread" >branches
	expect_same_file branches "$PROGRAMS/steps/calls"
}

boot 6.12 --allow-oops --append crashkernel=16M
run_tests "$@"
