#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Streaming loses nothing, and a reader's trouble does not harm the task.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_stopped_reader() {
	pause_task
	proceed 2
	# Not to wait for anything: the pause must outlast any timer.
	sleep 2
	! has_lines paced.out 2 || fail "the task ran on"
	kill -CONT "$started"
	expect_exit "$started" 0
	expect_steps stages
	dstrace show --format raw --switches >switches
	expect_match switches ' switch out paused '
}

test_small_rings_for_many_threads() {
	expect_exact threads 0 --buffer 8k
}

test_paused_task_is_killable() {
	pause_task
	kill -KILL "$task"
	wait_for has_state "$task" Z
	kill -CONT "$started"
	expect_exit "$started" 137
	expect_first_steps 1000
}

test_task_outlives_its_reader() {
	pause_task
	kill -KILL "$started"
	proceed 2
	wait_for has_lines paced.out 3
	wait_for has_state "$task" XZ
}

# expect_first_steps COUNT: also of a recording that was never closed.
expect_first_steps() {
	has_branches "$1" || fail "too few branches: $(<err)"
	head -n "$(wc -l <branches)" "$STEPS/stages" >wanted
	expect_same_file branches wanted
}

has_branches() {
	{ dstrace show --format raw 2>err || true; } | by-thread >branches
	has_lines branches "$1"
}

test_killed_recorder_leaves_a_readable_file() {
	start_paced "${RECORD[@]}" -- stages
	proceed 1
	wait_for has_branches 7500
	kill -KILL "$started"
	expect_exit "$started" 137
	expect_first_steps 7500
	expect_status 1 dstrace show --last 1
	expect_match out 'stages\.c:|bare\.h:'
}

# It keeps its CPU and would take hours to fill its ring, so only the timer can bring its branches.
test_slow_producer() {
	start taskset -c 0 "${RECORD[@]}" --buffer 256M -- taskset -c 1 dawdle
	wait_for shows_dawdling
	kill "$started"
	expect_exit "$started" 143
}

shows_dawdling() {
	[[ $(dstrace show --last 20 2>&1) == *dawdle.c:* ]]
}

run_tests "$@"
