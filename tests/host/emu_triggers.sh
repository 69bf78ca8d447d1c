#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# --start-on and counted stops under the emulated backend, and the names of places.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/triggers.bash
. "$(dirname "$0")/../triggers.bash"

RECORD=(dstrace record -b emu)
RUN=(dstrace run -b emu)
ROUNDS=$PROGRAMS/rounds

test_hits_equal_those_of_gdb() {
	local place places=(step note twice_inlined often_inlined "$(line 'several pieces')" "$(line 'six copies')"
		"$(line 'two copies')" "$(line 'no branch leads here')") commands=() hits

	needs gdb
	for place in "${places[@]}"; do
		commands+=(-ex "break $place" -ex "ignore \$bpnum 1000000")
	done
	gdb -nx -batch "${commands[@]}" -ex run -ex 'info breakpoints' "$ROUNDS" >gdb.out
	mapfile -t hits < <(sed -n 's/.*already hit \([0-9]*\) time.*/\1/p' gdb.out)
	expect_equal "${#hits[@]}" "${#places[@]}"
	for place in "${!places[@]}"; do
		expect_hits "${places[place]}" "${hits[place]}"
	done
}

test_start_reaches_every_thread() {
	expect_status 0 "${RECORD[@]}" --start-on 'tick#250' -- "$ROUNDS" crowd
	expect_last_turns
}

test_stop_with_no_start() {
	expect_status 0 "${RECORD[@]}" --stop-on 'step#7' --stop-on 'note#1000' -- "$ROUNDS"
	own_branches cut
	expect_count ' step$' 7
	expect_match shown ' -> main '
	expect_no_match shown 'gap \(started'
}

test_32_bit() {
	ROUNDS=$PROGRAMS/rounds32
	test_equals_a_full_recording_cut_by_hand
}

test_in_a_library() {
	expect_hits pthread_barrier_wait 4 crowd
}

test_at_an_address() {
	local start

	start=$(nm "$ROUNDS" | awk '$3 == "step" { print $1 }')
	expect_hits "$start-$(printf %x $((0x$start + 1)))" 50
}

test_names_of_cplusplus() {
	local level

	needs g++
	ROUNDS=./overloads
	for level in -O0 -O2; do
		g++ -g $level -o overloads "$ROOT/tests/programs/overloads.cc"
		expect_hits shop::till::add 8
		expect_hits 'shop::till::add(char const*)' 5
	done
}

test_running_process() {
	local target recorder

	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
		skip "kernel.yama.ptrace_scope forbids attaching"
	mkfifo pace
	"$ROUNDS" paced <pace >said &
	target=$!
	exec {pace}>pace
	wait_until grep -qs ready said
	"${RECORD[@]}" -p $target --start-on 'tick#250' 2>err {pace}>&- &
	recorder=$!
	wait_until grep -qs 'recording; press' err
	echo >&"$pace"
	wait $target
	wait $recorder
	expect_last_turns
}

test_flight_recorder() {
	expect_status 0 "${RUN[@]}" --start-on 'step#49' --stop-on wind_down -o dstrace.data -- "$ROUNDS"
	expect_match err 'the trace begins where thread [0-9]+ reached the start'
	own_branches cut
	expect_count ' step$' 1
}

# expect_bad_place PLACE REGEX
expect_bad_place() {
	expect_status 125 "${RECORD[@]}" --start-on "$1" -- "$ROUNDS"
	expect_match err "$2"
}

test_refusals() {
	expect_bad_place "$(line 'no code')" "has no code; the nearest that do are \
$(line 'no branch leads here') and $(line 'several pieces')\$"
	expect_bad_place rounds.c:100000 'the nearest that does is rounds.c:[0-9]+'
	expect_bad_place ounds.c:50 'there is no code from ounds.c .* -g'
	expect_bad_place rounds.c:0 'lines count from 1'
	expect_bad_place nothing 'there is no function nothing'
	expect_bad_place 'step#0' 'bad count'
	expect_bad_place 'step#-1' 'bad count'
	expect_bad_place 'step#99999999999999999999' 'bad count'
	expect_bad_place '#5' 'lacks a name'
	expect_bad_place step@missing 'cannot read missing'
	expect_status 2 "${RECORD[@]}" --start-on step --start-on note -- "$ROUNDS"
	expect_match err 'only once'
}

EACH_TEST=needs_emulation run_tests "$@"
