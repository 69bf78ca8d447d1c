#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The Pentium M: a 32-bit guest, 4-byte fields, no ring filter and no PEBS.
# shellcheck source=tests/vm/old-cpu.bash
. "$(dirname "$0")/old-cpu.bash"

BITS=32 CIRCULAR=0xc0 LINEAR=0x1c0

in_guest() {
	probe_debug_store
	uname -m >machine

	poke-cpu wrmsr 0x186 0
	poke-cpu wrmsr 0xc2 0
	poke-cpu wrmsr 0x187 0x100c0
	poke-cpu rdmsr 0xc2 >before-enable
	poke-cpu wrmsr 0x186 0x400000
	poke-cpu rdmsr 0xc2 >after-enable
	poke-cpu wrmsr 0x186 0

	poke-cpu wrmsr 0x1d9 0x200
	poke-cpu wrmsr 0x600 0x100000000
	poke-cpu wrmsr 0x3f1 1
	poke-cpu wrmsr 0x600 0xff000000
	poke-cpu wrmsr 0x1d9 0xc0
	poke-cpu wrmsr 0x1d9 0
}

test_identity() {
	expect_output machine i686
	expect_match "$GUEST/flags" ' dts .* bts '
	expect_no_match "$GUEST/flags" ' (lm|pebs|dtes64|ds_cpl) '
	expect_match "$GUEST/console" 'p6 PMU driver'
	expect_match "$GUEST/console" 'page tables isolation: enabled'
	expect_equal $(($(<"$GUEST/misc-enable") & 0x1880)) $((0x1080))
}

test_first_select_register_enables_both_counters() {
	expect_output before-enable 0x0
	expect_match "$GUEST/after-enable" '^0x[0-9a-f]{4,}$'
}

test_what_it_lacks_is_a_violation() {
	expect_violation 'write of 0x200 .*\(0x1d9\): a reserved bit'
	expect_violation 'write .*\(0x600\): a reserved bit'
	expect_violation 'write .*\(0x3f1\): this CPU lacks'
	expect_violation 'the DS area at 0xff000000 is unmapped'
}

boot_old_cpu pentium-m
run_tests "$@"
