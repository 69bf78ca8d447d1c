#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# record -p.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_equals_single_stepping_from_the_attach() {
	start_paced stages
	start_recorder -p "$task"
	[[ ! -e /dev/dstrace ]] || expect_match "/proc/$task/status" '^TracerPid:\s0$'
	proceed 3
	expect_exit "$task" 0
	expect_exit "$recorder" 0
	read_trace
	expect_last_steps stages 23000
	dstrace show --last 5 >shown
	expect_match shown 'run\+.* stages\.c:'
}

test_while_threads_come_and_go() {
	start_paced relay
	start_recorder -p "$task"
	proceed 1
	expect_exit "$task" 0
	expect_exit "$recorder" 0
	expect_finishers 4
}

test_signals_end_it_and_the_process_runs_on() {
	local signal

	start_paced relay
	for signal in INT TERM; do
		start_recorder -p "$task"
		stop_recorder $signal
		expect_match recorder.err 'wrote [0-9]+ branches'
		expect_status 0 dstrace show --last 1
	done
	proceed 1
	expect_exit "$task" 0
}

test_flight_recorder() {
	start_paced stages
	start_recorder --last 500 -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	read_trace
	expect_last_steps stages 500
}

test_stopped_process_stays_stopped() {
	start_paced stages
	kill -STOP "$task"
	wait_for has_state "$task" T
	start_recorder -p "$task"
	stop_recorder INT
	wait_for has_state "$task" T
	kill -CONT "$task"
	proceed 3
	expect_exit "$task" 0
}

test_second_recorder_is_refused() {
	start_paced "${RECORD[@]}" -- stages
	expect_refusal 1 'another tracer' "${RECORD[@]}" -o second -p "$task"
	proceed 3
	expect_exit "$started" 0
	expect_steps stages
}

run_tests "$@"
