#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # for the traced shells to expand
#
# Nobody sees a task wait for its reader, and whatever stops or ends a task still does meanwhile.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# After a pause_task.
expect_nothing_lost() {
	proceed 2
	kill -CONT "$started"
	expect_exit "$started" 0
	expect_steps stages
}

expect_paused_again() {
	wait_for has_state "$task" D
	! has_lines paced.out 2 || fail "the task ran on"
}

test_parent_and_threads_see_nothing() {
	expect_status 0 "${RECORD[@]}" --buffer 16k -- watchful
	expect_equal "$(<out)" 'SIGCONT 0 EINTR 0 stops 0'
	dstrace show --format=raw --switches >raw
	expect_no_match raw gap
	[[ $BACKEND != bts ]] || expect_match raw ' switch out paused '
}

# Had the shell seen a stop, it would have gone on with status 147.
test_job_control_sees_no_stop() {
	local shell

	start_paced script -qfec "bash --norc -mc 'stages; echo status \$?'" /dev/null
	task=$(pgrep -x stages)
	shell=$started
	start_recorder --buffer 64k -p "$task"
	kill -STOP "$recorder"
	printf '\n\n\n' >&"$pace"
	wait_for has_state "$task" DT
	kill -CONT "$recorder"
	expect_exit "$shell" 0
	expect_match paced.out '^status 0'
}

test_own_stop_takes_effect_and_outlasts_the_pause() {
	pause_task
	kill -STOP "$task"
	wait_for has_state "$task" T
	kill -CONT "$started"
	wait_for has_state "$started" S
	# Not to wait for anything: the stop must outlast the reader's catching up.
	sleep 1
	has_state "$task" T || fail "the stop was undone"
	kill -CONT "$task"
	expect_nothing_lost
}

# Each SIGCONT may come just after the pause has given way to the SIGSTOP.
test_stops_that_are_called_off_let_nothing_run() {
	local i

	pause_task
	for ((i = 0; i < 1500; i++)); do
		kill -STOP "$task"
		for ((j = i % 8; j; j--)); do :; done
		kill -CONT "$task"
	done
	expect_paused_again
	expect_nothing_lost
}

test_handler_waits_for_the_end_of_the_pause() {
	pause_task sh -c 'trap "echo handled; exit 3" USR1; echo; read -r _; while :; do :; done'
	kill -USR1 "$task"
	kill -STOP "$task"
	wait_for has_state "$task" T
	kill -CONT "$task"
	expect_paused_again
	kill -CONT "$started"
	expect_exit "$started" 3
	expect_match paced.out handled
	expect_no_match paced.err gap
}

test_signal_that_dumps_core_ends_it() {
	pause_task
	kill -ABRT "$task"
	wait_for has_state "$task" Z
	kill -CONT "$started"
	expect_exit "$started" 134
}

test_gdb_attaches_and_hears_of_no_signal() {
	pause_task
	timeout $PATIENCE gdb -nx -batch -iex 'set debug-file-directory /nonexistent' -p "$task" \
		-ex backtrace -ex "shell kill -CONT $started" -ex 'tbreak wander' \
		-ex "shell printf ' ' >pace" -ex continue >session 2>&1 || fail "$(<session)"
	expect_match session '^#0 .*wander'
	expect_match session '^Temporary breakpoint 1, '
	expect_no_match session SIG
	proceed 1
	expect_exit "$started" 0
	expect_no_match paced.err gap
}

test_freezer_of_a_cgroup() {
	local group=$PWD/cgroups/frozen

	mkdir cgroups
	mount -t cgroup2 none cgroups
	mkdir "$group"
	pause_task
	echo "$started" >"$group/cgroup.procs"
	echo "$task" >"$group/cgroup.procs"
	echo 1 >"$group/cgroup.freeze"
	wait_for grep -q 'frozen 1' "$group/cgroup.events"
	echo 0 >"$group/cgroup.freeze"
	expect_paused_again
	expect_nothing_lost
	rmdir "$group"
	umount cgroups
}

# As far as freezing every task, and back.
test_freezer_of_a_suspend() {
	pause_task
	echo freezer >/sys/power/pm_test
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo freeze >/sys/power/state
	echo none >/sys/power/pm_test
	dmesg >log
	expect_match log 'Freezing user space processes completed'
	expect_paused_again
	expect_nothing_lost
}

run_tests "$@"
