#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Broadwell's limits, and packets that overflow.
# shellcheck source=tests/vm/pt.bash
. "$(dirname "$0")/pt.bash"

in_guest() {
	record overflow -e intel_pt//u loops 200000
	record early-pmi -e intel_pt//u -m ,64K taskset -c 0 loops 1000000
	dstrace-vm-stats >before

	load_msr
	poke-pt 0x2109 0 1 0 0 1 >two-entries
	poke-pt 0x2009 0xfff 1 >/dev/null
	poke-pt 0x0109 0 1 0 1 >/dev/null
	poke-cpu wrmsr 0x570 0x200
	poke-cpu wrmsr 0x580 0
	poke-cpu wrmsr 0x1d9 0x6c0
	poke-pt 0x2109 0 1 0 1 >/dev/null
	poke-cpu wrmsr 0x1d9 0

	poke-cpu wrmsr 0x571 0x20
	poke-cpu wrmsr 0x570 0x2109
	poke-cpu wrmsr 0x1d9 0x6c0
	poke-cpu wrmsr 0x570 0
}

test_stock_perf_breaks_no_rule() {
	expect_that before '.violations == 0 and .pmis > 0'
	expect_no_match "$GUEST/stderr" 'kernel reported'
}

# Of 300,000 branches, taken or not, every 30,011th starts a loss of 20 to 219.
test_overflow_loses_a_little() {
	decode overflow
	expect_count decoded 'trace error.*Overflow' 9 1
	expect_count decoded 'trace error' 9 1
	"$PROGRAMS/libipt-branches" "$GUEST/overflow.data" "$PROGRAMS/loops" >recorded
	expect_count recorded overflow 9 1
	expect_count recorded 0x 199000 900
}

# A PMI at the very end of the region would leave perf nothing to pad.
test_pmi_comes_before_the_end() {
	packets early-pmi | awk '/ PAD$/ { run += NF - 1; next } run > 400 { print run } { run = 0 }' >pads
	expect_match pads '^(4..|50.)$'
}

test_what_broadwell_lacks() {
	expect_violation 'entry 0 of the ToPA table .* needs entry 1 to be an END'
	expect_match "$GUEST/two-entries" '^status=0x10 '
	expect_violation 'write .*\(0x570\): this CPU lacks single-range output'
	expect_violation 'write .*\(0x570\): this CPU needs BranchEn'
	expect_violation 'write of 0x200 .*\(0x570\): a reserved bit'
	expect_violation 'write .*\(0x580\): this CPU lacks'
}

test_bts_and_pt_exclude_each_other() {
	expect_violation 'write .*\(0x570\): this CPU forbids'
	expect_violation 'write .*\(0x1d9\): this CPU forbids'
}

boot 6.1 --cpu broadwell --fault pt-overflow
run_tests "$@"
