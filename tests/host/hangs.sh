#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What dstrace run prints at an interrupt and at --timeout, and what becomes of the command.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/hangs.bash
. "$ROOT/tests/hangs.bash"

test_sigterm_to_dstrace() {
	needs_emulation
	start_stuck dstrace run -b emu -- "$PROGRAMS/stuck"
	kill -TERM "$job"
	expect_end 143
	expect_hang_report err
	expect_loop err
	expect_match err '^dstrace: interrupted by SIGTERM'
}

test_sigint_to_the_whole_group() {
	needs_emulation
	start_stuck dstrace run -b emu -- "$PROGRAMS/stuck"
	# The program is dead before dstrace hears of the signal, which is the worst case.
	kill -STOP "$job"
	kill -INT -- "-$job"
	await_line "/proc/$stuck/status" '^State:.*zombie'
	kill -CONT "$job"
	expect_end 130
	expect_hang_report err
	expect_loop err
}

test_running_process_is_left_as_it_was() {
	needs_emulation
	start_stuck "$PROGRAMS/stuck"
	grep -E '^(Sig(Blk|Ign|Cgt)|TracerPid)' "/proc/$stuck/status" >before
	expect_status 0 dstrace run -b emu -p "$stuck"
	expect_hang_report err
	grep -E '^(Sig(Blk|Ign|Cgt)|TracerPid)' "/proc/$stuck/status" >after
	expect_same_file after before
	kill -TERM "$job"
	expect_end 143
}

test_command_that_goes_on_is_still_traced() {
	needs_emulation
	start_stuck dstrace run -b emu -- "$PROGRAMS/stuck" stubborn
	kill -TERM "$job"
	await_line err 'the command goes on'
	expect_hang_report err
	kill -USR1 "$job"
	expect_end 132
	expect_match err '^  #0 +crash '
}

# The pipe closes only when every process of the command has ended.
test_timeout_ends_the_whole_command() {
	needs_emulation
	{ dstrace run -b emu --timeout 300ms -- sh -c 'trap "" TERM; sleep 9999 | cat' 2>err || echo $?; } | cat >status
	expect_equal "$(<status)" 124
	expect_match err '^dstrace: the command timed out after 0\.3 s'
	expect_status 124 dstrace record -b emu --timeout 0.05 -- sleep 9999
}

# The pipe stays open while any of them lives. In the second case the parent does not wait.
test_timeout_ends_children_that_start_after_it() {
	local ending

	needs_emulation
	for ending in wait exit; do
		dstrace run -b emu --timeout 1 -- sh -c "trap 'sleep 20 && echo survived & $ending' TERM
			while :; do sleep 0.05; done" 2>err | cat >out || true
		expect_match err 'timed out'
		expect_equal "$(<out)" ''
	done
}

test_command_that_is_in_time() {
	needs_emulation
	expect_status 7 dstrace run -b emu --timeout 1h -- sh -c 'exit 7'
	expect_no_match err 'timed out'
}

test_bad_timeouts() {
	local time

	for time in 0 -1 '' nan inf 1x 1e99; do
		expect_status 2 dstrace run --timeout "$time" -- true
		expect_match err 'takes a time'
	done
}

run_tests "$@"
