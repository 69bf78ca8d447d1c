#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Where each thread is, at an interrupt and with run -p; and callers that the ring has lost.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tests/hangs.bash
. "$ROOT/tests/hangs.bash"

test_interrupt() {
	start_stuck "${RUN[@]}" -- stuck
	kill -INT -- "-$job"
	expect_end 130
	expect_hang_report err
	expect_loop err
}

test_running_process() {
	start_stuck stuck
	expect_status 0 "${RUN[@]}" -p "$stuck"
	expect_hang_report err
	kill -TERM "$job"
	expect_end 143
}

test_lost_callers() {
	expect_status 134 "${RUN[@]}" --buffer 64k -- lapse handler
	expect_match err '^  #[0-9]+ +store +lapse\.c:'
	expect_match err '^  #[0-9]+ +main +lapse\.c:'
}

run_tests "$@"
