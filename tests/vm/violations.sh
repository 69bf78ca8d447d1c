#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Each check of the architecture fires, and fails a run that is otherwise fine.
# shellcheck source=tests/vm/pebs.bash
. "$(dirname "$0")/pebs.bash"

in_guest() {
	sample format-0 instructions:up
	load_msr
	poke-cpu bts 0x2c0 7 >nowrap
	poke-cpu pebs 100 >roomy
	poke-cpu pebs 3 >full
	dstrace-vm-stats >before

	poke-cpu bts 0x2c0 7 unmapped
	poke-cpu bts 0x2c0 7 read-only
	poke-cpu bts 0x2c0 7 misaligned
	poke-cpu pebs 3 unmapped
	poke-cpu pebs 3 misaligned
	poke-cpu wrmsr 0x600 0x1000
	poke-cpu wrmsr 0x1d9 0x2c0
	poke-cpu wrmsr 0x1d9 0

	poke-cpu wrmsr 0x1d9 0x2000
	poke-cpu wrmsr 0x186 0x200000
	poke-cpu wrmsr 0x309 0x10000000000
	poke-cpu wrmsr 0x38d 0x4
	poke-cpu wrmsr 0x38f 0x4
	poke-cpu wrmsr 0x390 0x4
	poke-cpu wrmsr 0x38e 0
	poke-cpu wrmsr 0x600 0x800000000000
	poke-cpu wrmsr 0x3f1 2
	poke-cpu wrmsr 0x3f2 0
	poke-cpu wrmsr 0x3f6 3
	poke-cpu wrmsr 0x570 0
	poke-cpu wrmsr 0x4c1 0
	poke-cpu rdmsr 0xc3
	echo 2 >/sys/bus/event_source/devices/cpu/rdpmc
	poke-cpu rdpmc 2
}

test_violations_fail_the_run() {
	expect_boot_status 125
	expect_no_match "$GUEST/stderr" 'kernel reported'
	expect_that before '.violations == 0'
	expect_that stats '.violations > 0'
}

test_bad_ds_addresses() {
	expect_violation 'the BTS buffer at .* is unmapped'
	expect_violation 'the BTS buffer at .* is read-only'
	expect_violation 'the BTS index .* is misaligned'
	expect_violation 'the PEBS buffer at .* is unmapped'
	expect_violation 'the PEBS index .* is misaligned'
	expect_violation 'the DS area at 0x1000 is unmapped'
	expect_violation 'write .* IA32_DS_AREA .* not canonical'
}

test_reserved_bits() {
	local msr

	for msr in 0x1d9 0x186 0x309 0x38d 0x38f 0x390 0x3f1; do
		expect_violation "write .*\($msr\): a reserved bit"
	done
	expect_violation 'write .*\(0x38e\): .* read-only'
}

test_features_that_the_model_lacks() {
	expect_violation 'write .*\(0x3f2\): this CPU lacks'
	expect_violation 'write .*\(0x3f6\): this CPU lacks'
	expect_violation 'write .*\(0x570\): this CPU lacks'
	expect_violation 'write .*\(0x4c1\): this CPU lacks'
	expect_violation 'read .*\(0xc3\), which this CPU lacks'
	expect_violation 'RDPMC of counter 0x2'
}

test_nowrap_fault() {
	expect_match "$GUEST/nowrap" '^used=7 index=7 .* guard=intact'
}

test_pebs_format_0() {
	expect_instructions format-0 next
}

test_pebs_beside_bts_stops_at_its_maximum() {
	expect_match "$GUEST/roomy" '^pebs=[1-9][0-9] bts=1.. guard=intact'
	expect_match "$GUEST/full" '^pebs=3 bts=1.. guard=intact'
}

boot 6.1 --cpu core2 --fault nowrap
run_tests "$@"
