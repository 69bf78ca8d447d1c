#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# record -C and --kernel.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# expect_task_steps TID PROGRAM: of the file raw, in the range of a bare program's code.
expect_task_steps() {
	grep -E "^$1( 0x4[0-9a-f]{5}){2}$" raw | by-thread >branches
	expect_same_file branches "$STEPS/$2"
}

test_each_branch_goes_to_its_task() {
	local one two

	start_recorder -C 1
	taskset -c 1 loops &
	one=$!
	taskset -c 1 calls &
	two=$!
	wait $one $two
	stop_recorder INT
	dstrace show --format=raw >raw
	expect_no_match raw '0xffff.{12}|gap'
	expect_task_steps $one loops
	expect_task_steps $two calls
	dstrace show --last 20 >shown
	expect_match shown "^thread $two \(calls\)"
	expect_match shown 'fibonacci|dispatch'
}

test_hotplug() {
	local before after online=/sys/devices/system/cpu/cpu1/online

	start_recorder -C 1
	taskset -c 1 corners &
	before=$!
	wait $before
	echo 0 >$online
	echo 1 >$online
	taskset -c 1 calls &
	after=$!
	wait $after
	stop_recorder INT
	dstrace show --format=raw >raw
	expect_match raw 'gap offline'
	expect_task_steps $before corners
	expect_task_steps $after calls
}

test_tasks_and_cpus_do_not_share() {
	start_recorder -C 1 --last 10
	expect_refusal 125 'in use by a CPU-wide trace' "${RUN[@]}" -- true
	expect_refusal 1 'another tracer' "${RECORD[@]}" -C 1
	stop_recorder INT

	start_paced "${RECORD[@]}" -- stages
	expect_refusal 1 'in use by the trace of a task' "${RECORD[@]}" -C 0
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
}

run_tests "$@"
