#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The quirks, and the fault that delays PMIs.
# shellcheck source=tests/vm/pebs.bash
. "$(dirname "$0")/pebs.bash"

in_guest() {
	load_msr
	poke-cpu bts 0x2c0 1000 >roomy
	poke-cpu bts 0x2c0 1 >one-slot
	record late -e intel_bts//u -m ,32M taskset -c 0 loops 1000000
	sample instructions instructions:up
	sample branches branches:up
	sample loads cpu/mem-loads,ldlat=4/up
	sample stores cpu/mem-stores/up
}

# Stock perf also survives the status bit here.
test_no_complaint() {
	expect_boot_status 0
}

test_either_ring() {
	expect_match "$GUEST/roomy" ' entries=([1-9]) exits=\1 '
}

test_index_at_base() {
	expect_match "$GUEST/one-slot" '^used=1 index=0 .* guard=intact'
}

test_late_pmis_overrun_the_room_that_perf_leaves() {
	expect_that stats '.bts_pmis >= 4 and .bts_dropped > 0'
}

# This format has only the address of the next instruction.
test_pebs_format_1() {
	expect_instructions instructions next
	expect_branches branches load_hot
	expect_loads loads load_cold store_count
	expect_stores stores store_count
}

boot 6.1 --cpu sandybridge --append nopti --fault late-pmi \
	--quirk either-ring --quirk index-at-base --quirk bts-status-bit
run_tests "$@"
