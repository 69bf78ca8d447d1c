#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What only Processor Trace has. The other files run with BACKEND=pt too.
BACKEND=pt
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

PERF_PT=(perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -e intel_pt//u)

test_auto_prefers_it_and_it_equals_bts() {
	expect_status 0 dstrace record -- loops
	expect_match err 'wrote [0-9]{4} bytes of PT'
	expect_steps loops
	expect_status 0 dstrace record -b bts -- loops
	expect_steps loops
}

test_abilities_equal_those_of_perf() {
	(cd /sys/bus/event_source/devices/intel_pt/caps && grep . -- *) >wanted
	(cd /sys/class/misc/dstrace/caps && grep . -- *) >found
	expect_same_file found wanted
	expect_equal "$(dstrace info --format json | jq .backends.pt.abilities.num_address_ranges)" \
		"$(</sys/class/misc/dstrace/caps/num_address_ranges)"
}

test_every_setting_gives_the_same_branches() {
	local terms

	for terms in tsc=0 noretcomp mtc_period=3,cyc_thresh=2 psb_period=3,chunk_order=0; do
		expect_exact unwind 0 --pt $terms
		dstrace show --packets >"packets.${terms%%=*}"
	done
	expect_no_match packets.tsc 'TSC +[1-9]'
	expect_match packets.mtc_period 'MTC +[1-9]'
	expect_match packets.mtc_period 'CYC +[1-9]'
}

# Leaves the counts of packets in the caller's $count.
count_packets() {
	local name number

	dstrace show --packets >packets
	while read -r name number; do
		count[$name]=$number
	done <packets
}

expect_libipt_agrees() {
	local reader words

	for reader in 'show --format raw' 'hist --by edge --top all'; do
		read -ra words <<<"$reader"
		dstrace "${words[@]}" --decoder libipt >wanted
		dstrace "${words[@]}" >found
		expect_same_file found wanted
	done
}

# These two need --quirk real-pt. The settings are those of fuzzers.
test_real_layout() {
	local -A count

	expect_exact calls 0 --pt noretcomp,tsc=0
	expect_libipt_agrees
	count_packets
	((count[PAD] > count[bytes] / 10 && count[TNT-bits] <= 6 * count[TNT])) || fail "$(<packets)"
	expect_equal "${count[VMCS]}" "${count[PSB]}"
	expect_status 0 "${RECORD[@]}" --pt noretcomp,tsc=0 --range fibonacci -- calls
	expect_libipt_agrees
}

test_real_layout_with_the_kernel() {
	local -A count

	expect_status 0 "${RECORD[@]}" --kernel -- migrate 10 100
	expect_libipt_agrees
	count_packets
	((count[PSB] > 10 && count[PIP] >= count[PSB])) || fail "$(<packets)"
	expect_equal "${count[VMCS]}" "${count[PSB]}"
}

test_refusals_name_the_ability() {
	expect_refusal 125 'ptw needs the PT ability ptwrite' "${RUN[@]}" --pt ptw -- true
	expect_refusal 125 'mtc_period=1 is not among .* 0x249' "${RUN[@]}" --pt mtc_period=1 -- true
	expect_refusal 125 "no setting 'fast'; choose from tsc" "${RUN[@]}" --pt fast -- true
	expect_refusal 125 'num_address_ranges is 2' \
		"${RUN[@]}" --range 10-20 --range 30-40 --range 50-60 -- true
	expect_refusal 125 'no function absent' "${RUN[@]}" --range absent -- loops
	expect_refusal 125 'needs a kernel trace' \
		"${RUN[@]}" --range ffffffff81000000-ffffffff82000000 -- true
	expect_refusal 125 'need the pt backend' dstrace run -b bts --range run -- loops
}

test_single_entry_cpu_lacks_ranges_and_timing() {
	expect_refusal 125 'ability ip_filtering' "${RUN[@]}" --range run -- loops
	expect_refusal 125 'ability psb_cyc' "${RUN[@]}" --pt cyc -- loops
}

test_hybrid_cpu_offers_what_every_core_can_do() {
	expect_equal "$(</sys/class/misc/dstrace/caps/num_address_ranges)" 1
	expect_refusal 125 'ability psb_cyc' "${RUN[@]}" --pt cyc -- loops
}

test_ptwrite() {
	expect_status 0 "${RECORD[@]}" --pt ptw -- ptwrite
	dstrace show >shown
	expect_match shown '0x700000008'
}

# last_branches: cut after the returns from the kernel are gone, since each run has its own.
last_branches() {
	dstrace show --format raw --last 2000 | by-thread | tail -n 1000
}

# About 2.5 MiB, so it passes from the first table of 511 pages into the second.
test_buffer_of_several_tables() {
	expect_status 0 "${RECORD[@]}" --buffer 2200k --pt chunk_order=0 -- loops 9000000
	expect_match err 'wrote 2[3-9][0-9]{5} bytes'
	last_branches >branches
	expect_status 0 dstrace record -b pt --last 2000 -- loops 9000000
	last_branches >wanted
	expect_equal "$(grep -c '^0x' wanted)" 1000
	expect_same_file branches wanted
}

# laps RECORD_OPTION...: of a ring of 16 KiB, about four.
laps() {
	expect_status 0 "${RECORD[@]}" --buffer 16k "$@" -- migrate 40 6000
	read_trace
}

test_small_ring_streams_and_wraps() {
	expect_status 0 dstrace record -b bts -- migrate 40 6000
	read_trace
	mv branches wanted
	laps --drain-period off
	expect_same_file branches wanted
	laps --last 5000
	tail -n 5000 branches >last
	tail -n 5000 wanted >wanted.last
	expect_same_file last wanted.last
	! has_lines branches 100000 || fail "nothing was overwritten"
}

test_jit_code_outlives_the_program() {
	expect_exact jit
}

# targets: each run of calls of the functions that rewrite.c jumps to, and each gap.
targets() {
	dstrace show "$@" | awk '/[*][*][*] gap/ { print "gap" }
		/-> (first|second) / && $1 != "[kernel]" { sub(/.*-> /, ""); print $1 }' | uniq -c |
		awk '{ print $2 == "gap" ? $2 : $1 " " $2 }' | paste -sd ' '
}

# expect_rounds COUNT [SHOW_OPTION...]: of rewrite.c, whose ways run into each other.
expect_rounds() {
	local wanted='30 first 10 second' i

	for ((i = 1; i < $1; i++)); do
		wanted+=' 50 first 10 second'
	done
	expect_equal "$(targets "${@:2}")" "$wanted 20 first"
}

test_rewritten_code_is_exact() {
	local ways=(store straddle huge flip thread read alias child write relocate hotpatch poke debugger discard text)

	expect_status 0 "${RECORD[@]}" -- rewrite "${ways[@]}" fork store
	expect_rounds $((${#ways[@]} + 1))
	dstrace hist >counts
	expect_match counts "^ *$((50 * ${#ways[@]} + 50)) .* first "
}

test_rewritten_code_in_a_flight_recorder_and_a_running_process() {
	start_paced rewrite wait store alias
	start_recorder --last 100000 -p "$task"
	proceed 1
	expect_exit "$recorder" 0
	expect_rounds 2
}

test_code_that_is_rewritten_too_often_is_a_gap() {
	expect_status 0 "${RECORD[@]}" -- rewrite often
	targets >found
	expect_match found '^(gap )?([0-9]+ first )?(gap )?(([1-9]|10) second ?)?(gap ?)?([0-9]+ first)?( gap)?$'
	[[ $(<found) == *gap* ]] || expect_rounds 1
}

test_thread_with_an_executable_stack() {
	start "${RECORD[@]}" -- execstack 2>err
	expect_exit "$started" 0
	expect_finishers 1
}

test_range_of_a_function() {
	local start size

	read -r start size _ < <(nm -S "$PROGRAMS/calls" | grep ' fibonacci$')
	expect_status 0 "${RECORD[@]}" --range fibonacci -- calls
	read_trace
	# The addresses have one width, so they compare as strings.
	awk -v start="$(printf 0x%x $((16#$start)))" -v end="$(printf 0x%x $((16#$start + 16#$size)))" \
		'/^0x/ && $1 "" >= start "" && $1 "" < end ""' "$STEPS/calls" >wanted
	grep '^0x' branches >found
	expect_same_file found wanted
}

# sources_in_trace: the functions that branches come from.
sources_in_trace() {
	dstrace show | awk '/->/ && $1 !~ /^\[/ { sub(/\+.*/, "", $1); print $1 }' | sort -u | paste -sd ' '
}

test_range_in_a_pie_and_in_a_library() {
	expect_status 0 "${RECORD[@]}" --range compare_words -- "$PROGRAMS/sort"
	expect_equal "$(sources_in_trace)" compare_words
	expect_status 0 "${RECORD[@]}" --range qsort_r -- "$PROGRAMS/sort"
	expect_match <(sources_in_trace) '^(__)?qsort_r$'
	expect_status 0 "${RECORD[@]}" --range zlibVersion@/usr/lib/x86_64-linux-gnu/libz.so.1 -- plugins
	expect_equal "$(sources_in_trace)" zlibVersion
}

test_range_of_a_split_function() {
	# Two functions have this name, and each has a cold part.
	expect_status 0 "${RECORD[@]}" --range work -- "$PROGRAMS/tour"
	expect_match err 'more pieces than this CPU has ranges'
	dstrace show --function work >shown
	expect_equal "$(grep -c -- '-> rare ' shown) $(grep -c -- '^  work.* -> point ' shown)" '3 12'
	expect_status 0 "${RECORD[@]}" --range lone -- "$PROGRAMS/tour"
	expect_no_match err 'more pieces'
	expect_equal "$(sources_in_trace)" 'lone lone.cold'
}

test_cr3_filter() {
	start_paced taskset -c 1 stages
	start_recorder -C 1 -p "$task"
	taskset -c 1 loops
	proceed 3
	expect_exit "$task" 0
	stop_recorder INT
	read_trace
	expect_equal "$(awk '/ 0x/ { print $1 }' raw | sort -u)" "$task"
	expect_last_steps stages 23000
}

test_process_ends_as_soon_as_it_is_recorded() {
	start_paced taskset -c 1 stages
	mkfifo said
	exec {said}<>said
	start "${RECORD[@]}" -C 1 -p "$task" 2>said
	read -rt $PATIENCE -u "$said"
	proceed 3
	recorder=$started
	expect_exit "$task" 0
	stop_recorder INT
	read_trace
	expect_last_steps stages 23000
}

test_excludes_bts() {
	start_paced "${RECORD[@]}" -- stages
	expect_refusal 125 'cannot use BTS while another trace uses PT' dstrace run -b bts -- true
	proceed 3
	expect_exit "$started" 0
}

test_beside_bts() {
	start_paced "${RECORD[@]}" -- stages
	expect_status 0 dstrace record -b bts -o other.data -- calls
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
	mv other.data dstrace.data
	expect_steps calls
}

# perf skips writes of what it thinks the MSRs hold, so its second run needs them put back.
test_takes_turns_with_perf() {
	start_paced taskset -c 1 "${PERF_PT[@]}" -o dstrace.data -- stages
	expect_refusal 125 'perf holds the branch hardware' "${RUN[@]}" -- true
	proceed 3
	expect_exit "$started" 0

	start_paced taskset -c 1 "${RECORD[@]}" --range wander -- stages
	expect_status 255 "${PERF_PT[@]}" -o refused.data -- true
	proceed 3
	expect_exit "$started" 0
	expect_status 0 taskset -c 1 "${PERF_PT[@]}" -o dstrace.data -- calls
	expect_steps calls
}

test_kernel_trace() {
	expect_status 0 "${RECORD[@]}" --kernel -- signals 1
	dstrace show >shown
	expect_match shown 'bare\.h:[0-9]+ +-> entry_SYSCALL_64 '
	expect_match shown '-> asm_exc_int3 '
	expect_no_match shown '[*]{3} gap'
}

# The kernel's code is saved after the mappings of the process, and must come before its trace.
test_kernel_trace_of_a_running_process() {
	start_paced stages
	start_recorder --kernel -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	dstrace show >shown
	expect_match shown 'bare\.h:[0-9]+ +-> entry_SYSCALL_64 '
	expect_no_match shown '[*]{3} gap'
}

# The probe turns a NOP into a call.
test_kernel_is_patched_during_the_trace() {
	local tracing=/sys/kernel/tracing

	[[ -e $tracing/events ]] || mount -t tracefs none $tracing
	start_paced stages
	start_recorder --kernel -p "$task"
	echo 'p:patched ksys_read' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/patched/enable
	# A module's load waits for the copies of all that has been patched.
	(cd "$ROOT" && insmod "${DSTRACE_MODULE%/*}/extra/tests/modules/vmm.ko")
	proceed 3
	expect_exit "$recorder" 0
	rmmod vmm
	echo 0 >$tracing/events/kprobes/patched/enable
	echo >$tracing/kprobe_events
	dstrace show >shown
	expect_match shown '-> kprobe_trace_func '
	expect_no_match shown '[*]{3} gap'
}

test_losses_are_gaps() {
	laps --drain-period off
	mv branches found
	expect_match found '^gap'
	expect_status 0 "${RECORD[@]}" --buffer 16k -- migrate
	expect_steps_or_gaps migrate
}

run_tests "$@"
