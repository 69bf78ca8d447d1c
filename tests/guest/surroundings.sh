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

test_inherits_only_what_we_did() {
	local look=(sh -c 'exec 2>&1; cd /proc/$$; echo fd/*; exec grep -E "^Sig(Blk|Ign)" status')
	local odd=(env --ignore-signal=CHLD --ignore-signal=HUP --block-signal=USR1)

	"${odd[@]}" "${look[@]}" >wanted <&-
	"${odd[@]}" "${RUN[@]}" -- "${look[@]}" >got <&-
	expect_same_file got wanted
}

test_signal_is_passed_on() {
	start_paced "${RECORD[@]}" -- stages
	kill -TERM "$started"
	expect_exit "$started" 143
	expect_status 0 dstrace show
}

test_stop_and_continue() {
	start_paced "${RECORD[@]}" -- stages
	kill -STOP "$task"
	wait_for has_state "$task" T
	proceed 3
	kill -CONT "$task"
	expect_exit "$started" 0
	expect_steps stages
}

test_child_that_outlives_the_command() {
	start_paced "${RECORD[@]}" -- sh -c 'exec 3<&0; (stages <&3 && echo done) &'
	expect_exit "$started" 0
	proceed 3
	wait_for grep -q 'done' paced.out
}

press() {
	printf '%b' "$1" >&"$pace"
}

has_shown() {
	(($(grep -c -- "$1" paced.out) >= ${2-1}))
}

test_job_control_at_a_terminal() {
	start_paced env --default-signal script -qfec 'echo; bash --norc -i' /dev/null
	press "${RUN[*]} -- stages\n"
	wait_for has_shown waiting
	press '\032'
	wait_for has_shown Stopped
	press 'fg\n\n'
	wait_for has_shown waiting 2
	press '\003'
	wait_for has_shown 'stages\.c:'
	press 'exit\n'
	expect_exit "$started" 130
}

run_tests "$@"
