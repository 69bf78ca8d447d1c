#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # for the traced shells to expand
#
# A traced command has the streams, signals and job control that it has without us.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_streams_and_status() {
	expect_status 42 "${RECORD[@]}" -- sh -c 'read -r line; echo "$line"; echo aside >&2; exit 42' <<<said
	expect_equal "$(<out)" said
	expect_match err '^aside$'
	expect_status 143 "${RUN[@]}" -- sh -c 'kill $$'
	[[ ! -s out ]]
}

test_signal_is_passed_on() {
	start_paced "${RECORD[@]}" -- stages
	kill -TERM "$started"
	expect_exit "$started" 143
	expect_status 0 dstrace show
}

run_tests "$@"
