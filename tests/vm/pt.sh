#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Stock perf, libipt and GDB use Skylake's Processor Trace, and perf its PEBS.
# shellcheck source=tests/vm/pt.bash
. "$(dirname "$0")/pt.bash"

in_guest() {
	local program

	for program in calls corners signals corners32; do
		record $program -e intel_pt/psb_period=0/u $program
	done
	record cycles -e intel_pt/cyc,cyc_thresh=2,mtc_period=0,noretcomp,psb_period=0/u calls
	record ptwrite -e intel_pt/ptw,fup_on_ptw/u ptwrite
	record long -e intel_pt//u -m ,8M gzip -c /bin/true >/dev/null

	program=$(command -v loops)
	record filter -e intel_pt//u --filter "filter wander @ $program" loops 1000
	record stop -e intel_pt//u --filter "tracestop wander @ $program" loops 1000

	perf record -q --no-buildid --no-bpf-event --synth=no -o per-cpu.data -e intel_pt//u migrate
	record kernel --kcore -T -e intel_pt// -m ,16M signals32 1
	record in-samples --aux-sample=6144 -e '{intel_pt//u,instructions:u}' -c 30000 calls
	perf record -q --no-buildid --no-bpf-event --synth=no -o threads.data --threads -z \
		-e instructions:u -c 1000 migrate

	sample format-3 instructions:upp,branches:upp,cpu/mem-loads,ldlat=4/upp,cpu/mem-stores/upp

	gdb -nx -batch -ex 'break run' -ex 'run 10' -ex 'record btrace pt' -ex 'break wander' \
		-ex continue -ex 'reverse-stepi' -ex 'info record' "$program" >debugger 2>&1
}

test_no_complaint() {
	expect_boot_status 0
	expect_that stats '.pt_bytes > 100000 and .pmis > 0'
}

test_calls_and_switch_tables() {
	expect_oracle_from_libipt calls calls
}

test_signals_and_faults() {
	expect_oracle signals signals
}

test_awkward_instructions() {
	expect_oracle corners corners
	expect_oracle corners32 corners32
}

test_cycles_and_no_return_compression() {
	expect_oracle_from_libipt cycles calls
	packets cycles >all
	expect_match all ' CYC 0x'
}

test_a_real_program_has_every_form_of_packet() {
	local form

	perf script -f -i "$GUEST/long.data" --itrace=e >errors
	expect_no_match errors 'trace error'
	packets long >all
	for form in '^02 a3 .* TNT' ' TNT .*\(6\)' ' PAD' ' PSB$' ' MTC ' ' TMA ' ' CBR ' \
		'^'{2,4,6,8,c}'d .* TIP '; do
		expect_match all "$form"
	done
}

test_address_filter() {
	expect_no_error filter -F+sym
	expect_match decoded 'jcc .* wander'
	expect_no_match decoded '(jcc|jmp|call) +[0-9a-f]+ run'
}

test_trace_stop() {
	packets stop | grep -Eo 'TIP.PGD 0x|TraceSTOP|TNT' | tail -n 2 | paste -sd ' ' >last
	expect_equal "$(<last)" 'TIP.PGD 0x TraceSTOP'
}

# perf finds the task of a per-CPU trace by time, so the packets' clock is the guest's.
test_per_cpu() {
	expect_oracle per-cpu migrate
}

test_kernel() {
	expect_no_error kernel
	expect_match decoded 'hw int +804.{4} => ffff'
	packets kernel >all
	expect_match all ' PIP 0x'
	expect_match all ' MODE.Exec .*32$'
}

# expect_dstrace_agrees NAME: but for where tracing starts and stops, which the two show differently.
expect_dstrace_agrees() {
	perf script -f -i "$GUEST/$1.data" --itrace=b -F event,ip,addr 2>warnings |
		awk '/branches/ && $2 != "0" && $4 != "0" { print "0x" $2, "0x" $4 }' >wanted
	expect_match wanted 0x
	expect_status 0 dstrace show -i "$GUEST/$1.data" --format raw
	awk '$2 != "0x0" && $3 != "0x0" && $3 != "unsampled" { print $2, $3 }' out >got
	expect_same_file got wanted
}

test_dstrace_reads_the_kernel_from_the_folder() {
	expect_dstrace_agrees kernel
	expect_status 0 dstrace hist -i "$GUEST/kernel.data" --top all
	expect_match out ' do_exit '
}

test_dstrace_reads_pt_in_samples() {
	expect_dstrace_agrees in-samples
	expect_match out 'gap unsampled'
}

test_dstrace_merges_the_files_of_threads() {
	perf script -f -i "$GUEST/threads.data" -F ip | awk '{ print "0x" $1 }' >wanted
	expect_match wanted 0x
	expect_status 0 dstrace show -i "$GUEST/threads.data" --format json
	jq -r '.items[].at.address // empty' out >got
	expect_same_file got wanted
}

test_ptwrite() {
	local payloads

	payloads=$(perf script -f -i "$GUEST/ptwrite.data" --itrace=we -F synth |
		awk '{ print $4 }' | paste -sd ' ')
	expect_equal "$payloads" '0x1 0x2 0x3 0x4 0x5 0x6 0x700000008'
}

test_gdb() {
	! grep -q 'support was disabled at compile time' "$GUEST/debugger" || skip "GDB lacks libipt"
	expect_match "$GUEST/debugger" '^Recorded [1-9][0-9]+ instructions in .* \(0 gaps\)'
}

test_pebs_format_3() {
	expect_instructions format-3 exact
	expect_branches format-3 round_branch
	expect_loads format-3 load_warm load_cold
	expect_stores format-3 store_count
}

boot 6.1 --cpu skylake --quirk ptwrite
run_tests "$@"
