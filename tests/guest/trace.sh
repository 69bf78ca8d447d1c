#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording equals single-stepping, branch for branch.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_many_interrupts() {
	local before

	before=$(cpu_count pmis)
	expect_exact loops 0 --buffer 8k --drain-period off
	(($(cpu_count pmis) - before >= 10)) || fail "too few PMIs to prove anything"
}

test_migrations() {
	expect_exact migrate
	dstrace show --format raw --switches >switches
	expect_equal "$(awk '$3 == "in" { hops += $5 != cpu; cpu = $5 } END { print (hops >= 39) }' switches)" 1
}

test_threads() {
	expect_exact threads
}

test_fork_and_exec() {
	expect_exact forkexec
}

test_one_branch() {
	expect_exact onebranch
	expect_equal "$(wc -l <branches)" 2
}

test_sigkill() {
	expect_exact sigkill 137
}

test_call_through_null() {
	expect_exact nullcall 139
	expect_equal "$(tail -n 1 raw | cut -d ' ' -f 2-)" "$(tail -n 1 "$STEPS/nullcall.raw" | cut -d ' ' -f 2-)"
}

test_32_bit() {
	expect_exact corners32
	expect_exact signals32
}

test_exec_from_a_second_thread() {
	expect_status 0 "${RECORD[@]}" -- threadexec "$PROGRAMS/calls"
	dstrace show --format=raw | grep -E '^[0-9]+( 0x4[0-9a-f]{5}){2}$' >raw
	by-thread <raw >branches
	expect_same_file branches "$STEPS/calls"
}

run_tests "$@"
