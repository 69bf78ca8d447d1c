#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The 64-bit Pentium 4: its own layout of DEBUGCTL, a ring filter, and its own PMU.
# shellcheck source=tests/vm/old-cpu.bash
. "$(dirname "$0")/old-cpu.bash"

BITS=64 CIRCULAR=0x0c LINEAR=0x1c

in_guest() {
	probe_debug_store
	trace user 0x3c signals
	trace kernel 0x5c signals

	# instr_retired in user mode, through CRU_ESCR0 into counter 12.
	poke-cpu wrmsr 0x30c 0
	poke-cpu wrmsr 0x3b8 0x4000204
	poke-cpu wrmsr 0x36c 0x39000
	taskset -c 0 loops 10000000
	poke-cpu wrmsr 0x36c 0
	poke-cpu rdmsr 0x30c >instructions

	# Linux loads a NetBurst counter with its previous period, which is right after a sleep.
	taskset -pc 0 $$
	record cycles -e cycles:u -c 100000 sh -c 'sleep 0.1; sleep 0.1; exec loops 1000000'

	poke-cpu wrmsr 0x1d9 0xc0
	poke-cpu wrmsr 0x3f1 0x2000000
}

test_identity() {
	expect_match "$GUEST/flags" ' dts .* bts .* dtes64 .*ds_cpl '
	expect_match "$GUEST/console" 'Netburst P4/Xeon PMU driver'
	expect_equal $(($(<"$GUEST/misc-enable") & 0x1880)) $((0x80))
}

test_ring_filter() {
	expect_single_stepping signals user
	expect_no_match "$GUEST/user" " $KERNEL_ADDRESS$"
	expect_match "$GUEST/kernel" " $KERNEL_ADDRESS$"
	expect_no_match "$GUEST/kernel" " $BARE_ADDRESS$"
}

# The workload has 45 million, and the programs around it a few more.
test_counters_count() {
	local count

	count=$(($(<"$GUEST/instructions")))
	((count > 44000000 && count < 50000000)) || fail "counted $count instructions"
}

test_stock_perf_samples() {
	perf script -f -i "$GUEST/cycles.data" -F ip >samples
	expect_match samples ' 401[0-9a-f]{3}$'
}

test_later_layout_and_pebs_are_violations() {
	expect_violation 'write of 0xc0 .*\(0x1d9\): a reserved bit'
	expect_violation 'write .*\(0x3f1\): a reserved bit'
}

boot_old_cpu netburst
run_tests "$@"
