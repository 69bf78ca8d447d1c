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

	# Linux 6.1 starts a NetBurst counter with its previous period, so a first use is wrong.
	taskset -pc 0 $$
	for _ in 1 2; do
		perf stat -x ' ' -o counts -e instructions:u,cycles:u loops 1000000
	done
	for _ in 1 2; do
		record cycles -e cycles:u -c 100000 loops 1000000
	done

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

test_stock_perf_counts_and_samples() {
	expect_match "$GUEST/counts" '^4[45][0-9]{5}  instructions:u'
	expect_match "$GUEST/counts" '^4[45][0-9]{5}  cycles:u'
	perf script -f -i "$GUEST/cycles.data" -F ip | wc -l >samples
	expect_match samples '^4[3-5]$'
}

test_later_layout_and_pebs_are_violations() {
	expect_violation 'write of 0xc0 .*\(0x1d9\): a reserved bit'
	expect_violation 'write .*\(0x3f1\): a reserved bit'
}

boot_old_cpu netburst
run_tests "$@"
