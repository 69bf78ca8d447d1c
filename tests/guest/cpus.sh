#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# record -C and --kernel.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# expect_task_steps TID PROGRAM: of the file raw, in the range of a bare program's code.
expect_task_steps() {
	grep -E "^$1( $BARE_ADDRESS){2}$" raw | by-thread >branches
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

test_recorder_leaves_the_traced_cpu_and_its_command_does_not() {
	# shellcheck disable=SC2016 # for the command to expand
	expect_status 0 "${RECORD[@]}" -C 1 --last 10 -- \
		sh -c 'exec grep -h Cpus_allowed_list /proc/$PPID/status /proc/$$/status'
	expect_equal "$(cut -f 2 out | xargs)" '0 0-1'
}

test_task_that_migrates_between_traced_cpus() {
	expect_status 0 "${RECORD[@]}" -C 0-1 -- migrate
	dstrace show --format=raw >raw
	expect_task_steps '[0-9]+' migrate
}

# Its file comes through 9p, which is a module.
test_kernel_branches_of_a_task() {
	expect_status 0 "${RECORD[@]}" --kernel -- signals 1
	dstrace show >shown
	expect_match shown 'bare\.h:[0-9]+ +-> entry_SYSCALL_64 '
	expect_match shown '-> asm_exc_int3 '
	expect_match shown '-> v9fs_[a-z_]+ +\[9p\]'
}

test_kernel_branches_of_a_cpu() {
	start_paced taskset -c 1 stages
	start_recorder -C 1 --kernel --buffer 128M
	proceed 3
	expect_exit "$task" 0
	stop_recorder INT
	dstrace show --format=raw | grep "^$task " >raw
	grep -E " $BARE_ADDRESS $BARE_ADDRESS$|gap" raw | by-thread >branches
	expect_last_steps stages 23000
	dstrace show --last 2000 >shown
	expect_match shown '^idle'
	# Not among the last few: a tick may still come before the task leaves the CPU.
	dstrace show --tid "$task" --function do_task_dead >shown
	expect_match shown '-> do_task_dead '
}

# Each mapping locks the CPU's tracers for a moment, and now and then the threshold is met there.
test_interrupt_inside_our_own_lock_loses_nothing() {
	expect_status 0 "${RECORD[@]}" -C 1 --kernel --buffer 128M -- taskset -c 1 remap
	expect_match err 'wrote [0-9]{6,} branches'
	expect_no_match err gap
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

test_task_is_traced_across_hotplug() {
	local online=/sys/devices/system/cpu/cpu1/online

	start_paced taskset -c 1 "${RECORD[@]}" -- stages
	echo 0 >$online
	proceed 1
	wait_for has_lines paced.out 2
	echo 1 >$online
	taskset -pc 1 "$task"
	proceed 2
	expect_exit "$started" 0
	expect_steps stages
}

# To open this device for writing begins the restoring of a hibernation image.
test_task_is_not_traced_while_the_kernel_may_be_replaced() {
	expect_status 0 "${RECORD[@]}" -- sh -c 'true >/dev/snapshot && exec calls'
	dstrace show --format=raw >raw
	expect_match raw 'gap offline'
	expect_task_steps '[0-9]+' calls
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
