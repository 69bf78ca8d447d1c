#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What an ordinary member of the device's group may do, and what not.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

GROUP=4242
STRANGER=(setpriv --reuid 4001 --regid 4001 --clear-groups)
MEMBER=(prlimit --memlock=8388608 setpriv --reuid 4000 --regid 4000 --groups "$GROUP")

# The checkout may be closed to other users.
copies=$(mktemp -d)
trap 'rm -rf "$copies"; release_hooks' EXIT
chmod 755 "$copies"
cp "$ROOT/build/bin/dstrace" "$PROGRAMS"/{crowd,forkexec,stages,calls} "$copies"
PATH=$copies:$PATH
# As udev would.
chgrp $GROUP /dev/dstrace

become_member() {
	chmod 777 .
	DSTRACE_CACHE=$PWD/files
	RECORD=("${MEMBER[@]}" "${RECORD[@]}")
	RUN=("${MEMBER[@]}" "${RUN[@]}")
}

test_others_are_kept_out() {
	expect_equal "$(stat -c %a /dev/dstrace)" 660
	expect_refusal 125 'no permission.*join the group dstrace' "${STRANGER[@]}" "${RUN[@]}" -- true
}

test_member_records() {
	become_member
	expect_equal "$(</proc/sys/kernel/perf_event_paranoid)" 3
	expect_exact forkexec
	"${MEMBER[@]}" dstrace show --last 5 >shown
	expect_match shown 'forkexec\.c:'
}

test_member_attaches() {
	become_member
	start_paced "${MEMBER[@]}" stages
	start_recorder -p "$task"
	proceed 3
	expect_exit "$recorder" 0
	read_trace
	expect_last_steps stages 23000
}

test_another_users_task_is_refused() {
	become_member
	start_paced "${STRANGER[@]}" stages
	expect_refusal 1 "it is another user's" "${RECORD[@]}" -p "$task"
}

test_kernel_and_cpus_need_privilege() {
	become_member
	expect_refusal 125 CAP_PERFMON "${RUN[@]}" --kernel -- true
	expect_refusal 1 CAP_PERFMON "${RECORD[@]}" -C 0
	expect_refusal 1 CAP_PERFMON "${MEMBER[@]}" dstrace selftest
}

test_setuid_exec_ends_the_trace() {
	become_member
	install -m 4755 "$PROGRAMS/calls" privileged
	expect_status 0 "${RECORD[@]}" -- env ./privileged
	expect_match err 'ended at an exec that gained privilege'
	read_trace
	expect_equal "$(tail -n 1 branches)" 'gap privileged 0'
	expect_no_match raw " $BARE_ADDRESS( |$)"

	expect_status 0 "${RECORD[@]}" -- ./privileged
	read_trace
	expect_no_match raw 0x
	expect_match raw 'gap privileged 0'
}

test_200_threads() {
	become_member
	expect_status 0 "${RECORD[@]}" -- crowd
	expect_match err 'of 201 threads'
	expect_no_match err 'untraced|gap'
	expect_finishers 200
}

test_200_threads_in_flight() {
	become_member
	expect_status 0 "${RUN[@]}" --last 1 -- crowd
	expect_equal "$(grep -c '^thread ' err)" 201
}

test_limit_too_low() {
	become_member
	expect_refusal 125 "limit is 16 KiB.*ulimit -l" \
		"${MEMBER[@]}" prlimit --memlock=16384 dstrace record -b "$BACKEND" -- calls
	expect_refusal 125 "limit is 8192 KiB.*ulimit -l" "${RECORD[@]}" --buffer 64M -- calls
	expect_status 0 "${MEMBER[@]}" prlimit --memlock=524288 dstrace record -b "$BACKEND" -- crowd
	expect_match err 'new threads ran untraced: .*ulimit -l'
	read_trace
	expect_match raw 'gap untraced'
}

run_tests "$@"
