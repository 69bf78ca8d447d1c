#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A traced program acts as it does natively. The cases are in the folder behaviour.

# shellcheck source=tests/emu/lib.bash
. "$(dirname "$0")/lib.bash"

ulimit -Sc 0

# behaves BUILD NAME...
behaves() {
	echo "behaviour$*"
	expect_as_native "$BUILT/behaviour$1" "${@:2}"
	expect_no_match native FAILED
}

in_both_widths() {
	behaves 64 "$@"
	behaves 32 "$@"
}

test_faults() {
	in_both_widths faults
}

test_signals() {
	in_both_widths signals
}

test_waits() {
	in_both_widths waits
}

test_tasks() {
	in_both_widths tasks
}

test_machine() {
	in_both_widths machine
}

test_code_that_changes() {
	in_both_widths code
}

test_code_that_changes_while_it_runs() {
	for build in 64 32; do
		run_both "$BUILT/behaviour$build" races
		expect_no_match native FAILED
		list_gaps >gaps
		expect_no_match <(grep -v ' rewritten$' gaps) .
	done
}

test_static() {
	behaves -static faults signals tasks machine
	behaves -static32 faults signals
}

test_musl() {
	needs musl-gcc
	behaves -musl faults signals waits tasks machine
}

test_each_version_of_code_is_recorded() {
	FROM='0x3000.... ' expect_as_stepped "$BUILT/behaviour-static" code
	FROM='0x3000.... ' expect_as_stepped "$BUILT/behaviour-static32" code
}

test_libraries_threads_and_signals_as_stepped() {
	expect_as_stepped "$BUILT/behaviour64" threads_that_take_turns
}

test_thousand_threads() {
	behaves 64 thousand_threads
	expect_equal "$(dstrace show --last 1 --format json | jq '.threads | length')" 1002
}

test_full_code_cache() {
	behaves 64 million_blocks
	(($(dstrace hist --by addr --top 1 --format json | jq .total) > 2000000))
}

test_killed_in_a_loop() {
	local rounds branches

	for build in 64 32; do
		behaves $build killed_in_a_loop
		rounds=$(sed -n 's/ rounds$//p' err)
		branches=$(dstrace hist --function count_for_ever --format json | jq .rows[0].count)
		((branches == rounds || branches == rounds - 1)) ||
			fail "$branches branches in $rounds rounds"
	done
}

# frames PROGRAM: those of each thread in the core that are its own, but for where a thread spins.
frames() {
	gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set debug-file-directory' \
		-ex 'thread apply all bt' "$1" core* 2>&1 |
		sed -En '/^Program terminated/p; /^Thread/,$ {
			s/^Thread.*/thread/p
			s/^#([0-9]+) +(0x[0-9a-f]+ in )?([a-z_]+) .* at tests.*/\1 \3/p }' |
		tr '\n' ' ' | sed 's/thread /\n/g' | sort
	rm core*
}

test_core_shows_the_programs_frames() {
	local case

	needs gdb
	[[ $(</proc/sys/kernel/core_pattern) == core* ]] || skip "cores are written elsewhere"
	ulimit -Sc unlimited || skip "cores are not allowed"
	for case in '64 core_of_threads' '64 core_after_a_signal' '32 core_of_threads'; do
		"$BUILT/behaviour${case% *}" "${case#* }" >out
		frames "$BUILT/behaviour${case% *}" >native
		expect_match native '^0 spin_in_the_program 1 stay'
		expect_status 0 "${BOUNDED[@]}" "${RECORD[@]}" -- "$BUILT/behaviour${case% *}" "${case#* }"
		expect_no_gap
		frames "$BUILT/behaviour${case% *}" >traced
		expect_same_file traced native
	done
}

# leaves CASE REASON
leaves() {
	for build in 64 32; do
		run_both "$BUILT/behaviour$build" "$1"
		expect_no_match native FAILED
		expect_equal "$(list_gaps | xargs)" '3 untraced'
		expect_match err "$2"
	done
}

test_what_cannot_be_translated_runs_on() {
	leaves segment 'segment register'
	leaves trap_flag 'trap flag'
	leaves far_branch 'far branch'
}

run_tests "$@"
