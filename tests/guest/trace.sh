#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording equals single-stepping, branch for branch.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_calls() {
	expect_exact calls
}

test_deep_recursion_and_longjmp() {
	expect_exact unwind
}

test_awkward_instructions() {
	expect_exact corners
}

test_signals_and_faults() {
	expect_exact signals
}

test_many_interrupts() {
	local before least=10

	# With no ring filter the ring, and so each batch, is larger than was asked for.
	grep -qx 1 /sys/bus/event_source/devices/*_bts/caps/ring_filter || least=3
	before=$(cpu_count pmis)
	expect_exact loops 0 --buffer 8k --drain-period off
	(($(cpu_count pmis) - before >= least)) || fail "too few PMIs to prove anything"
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

test_sigsegv() {
	expect_exact wildjump 139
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

test_32_bit_others() {
	expect_exact loops32
	expect_exact calls32
	expect_exact wildjump32 139
}

# Its branches depend on the guest's CPU and vDSO, so it is stepped here.
expect_exact_in_guest() {
	local fixed=(env -i "$(command -v setarch)" -R)

	"${fixed[@]}" "$PROGRAMS/singlestep" -o steps -- "$PROGRAMS/$1" >/dev/null
	by-thread <steps >"$1"
	expect_status 0 "${fixed[@]}" "$ROOT/build/bin/dstrace" "${RECORD[@]:1}" -- "$PROGRAMS/$1"
	STEPS=. expect_steps "$1"
}

test_sysenter() {
	expect_exact_in_guest sysenter32
}

test_exec_from_a_second_thread() {
	expect_status 0 "${RECORD[@]}" -- threadexec "$PROGRAMS/calls"
	dstrace show --format=raw | grep -E "^[0-9]+( $BARE_ADDRESS){2}$" >raw
	by-thread <raw >branches
	expect_same_file branches "$STEPS/calls"
}

test_script_with_many_children() {
	printf '#!/bin/sh\nfor i in 1 2 3 4 5 6; do corners & corners; done; wait\n' >script
	chmod +x script
	expect_status 0 "${RECORD[@]}" -- ./script
	dstrace show --format=raw >raw
	expect_no_match raw gap
	grep -E "^[0-9]+( $BARE_ADDRESS){2}$" raw | by-thread >branches
	for _ in {1..12}; do cat "$STEPS/corners"; done >wanted
	expect_same_file branches wanted
}

run_tests "$@"
