#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Adaptive PEBS, and the output and the rules of Processor Trace with no driver in between.
# shellcheck source=tests/vm/pebs.bash
. "$(dirname "$0")/pebs.bash"

# 10,000 rounds of poke-pt's loop are about 1,700 bytes.
in_guest() {
	local user=0x2109

	cat /sys/devices/system/cpu/vulnerabilities/meltdown >meltdown
	sample adaptive instructions:upp,branches:upp,cpu/mem-loads,ldlat=4/upp,cpu/mem-stores/upp
	perf mem record -q --no-buildid --no-bpf-event --synth=no -o mem.data -c 100 --all-user events 30000

	load_msr
	poke-pt $user 0 60000 0 1 0 0 1 >chained
	poke-pt $user 0 85000 0 1 0 0 1 >wrapped
	poke-pt $user 0 85000 0 0x10 1 >stopped
	poke-pt 0x2009 0xfff 35000 >single-range
	poke-pt 0x2189 0 10000 0 1 >own-cr3
	poke-cpu wrmsr 0x572 0x1000
	poke-pt 0x2189 0 10000 0 1 >other-cr3
	dstrace-vm-stats >before

	poke-pt $user 0 35000 0 0x8 1 >error
	{
		poke-pt $user 0 1 0x3c0 1
		poke-pt $user 0 1 1
		poke-pt $user 0x80 1 0 0x11
		poke-pt $user 0x100000000000 1 0 1
		poke-pt 0x2009 0x2ff 1
	} >/dev/null
	poke-cpu wrmsr 0x570 0x4200
	poke-cpu wrmsr 0x570 0x300000000
	poke-cpu wrmsr 0x570 0x1000
	poke-cpu wrmsr 0x560 0x40
	poke-cpu wrmsr 0x572 1
	poke-cpu wrmsr 0x581 0x800000000000
	poke-cpu wrmsr 0x3f2 0x10
	poke-cpu wrmsr 0x571 0x20
	poke-cpu wrmsr 0x570 $user
	poke-cpu wrmsr 0x570 0x210d
	poke-cpu wrmsr 0x561 0
	poke-cpu wrmsr 0x1d9 0x6c0
	poke-cpu wrmsr 0x1d9 0
	poke-cpu wrmsr 0x570 0

	poke-cpu rdmsr 0x582 >/dev/null
	dd if=/dev/cpu/1/msr bs=8 count=1 skip=$((0x582)) iflag=skip_bytes status=none >/dev/null
}

test_no_complaint_before_the_violations() {
	expect_that before '.violations == 0 and .pebs_records > 6000'
	expect_no_match "$GUEST/stderr" 'kernel reported'
	expect_match "$GUEST/console" 'PEBS fmt4\+-baseline'
	expect_output meltdown 'Not affected'
}

test_pebs_format_5() {
	expect_instructions adaptive exact
	expect_branches adaptive round_branch
	expect_loads adaptive load_warm load_cold
	expect_stores adaptive store_count
}

test_perf_mem() {
	samples mem cpu/mem-loads ip,sym >seen
	expect_count seen ' load_cold$' 297 50
	expect_stores mem store_count
}

test_output() {
	expect_match "$GUEST/chained" '^status=0 table=later entry=1 offset=[1-9].* while-tracing=0$'
	expect_match "$GUEST/wrapped" '^status=0 table=first entry=0 offset=[1-9]'
	expect_match "$GUEST/stopped" '^status=0x20 table=first entry=1 offset=4096 '
	expect_match "$GUEST/single-range" '^status=0 table=first entry=31 offset=[1-3]... '
}

test_cr3_filter() {
	expect_match "$GUEST/own-cr3" ' offset=[1-3]... '
	expect_match "$GUEST/other-cr3" ' offset=2. '
}

test_bad_output() {
	expect_match "$GUEST/error" '^status=0x10 '
	expect_violation 'entry 1 of the ToPA .*: a reserved bit'
	expect_violation 'entry 0 of the ToPA .*: the region is not aligned'
	expect_violation 'entry 0 of the ToPA .*: END is set in the first'
	expect_violation 'entry 1 of the ToPA .*: END is set with INT or STOP'
	expect_violation 'entry 0 of the ToPA .*: the offset is not below'
	expect_violation 'the PT output range .*: the mask has a hole'
}

test_bad_writes() {
	local msr

	for msr in 0x570 0x560 0x572 0x3f2; do
		expect_violation "write .*\($msr\): a reserved bit"
	done
	expect_violation 'write of 0x4200 .*: CPUID does not list'
	expect_violation 'write .*: an address range has a reserved use'
	expect_violation 'write .*\(0x581\): .* not canonical'
	expect_violation 'write .*\(0x570\): it changes while TraceEn'
	expect_violation 'write .*\(0x561\): TraceEn is set'
	expect_no_match "$GUEST/stderr" forbids
}

test_second_cpu_has_one_range() {
	expect_violation 'read .*\(0x582\), which this CPU lacks' 1
	expect_no_match "$GUEST/stderr" 'CPU 0: read'
}

boot 6.12 --cpu icelake --quirk pebs-format-5 --quirk hybrid
run_tests "$@"
