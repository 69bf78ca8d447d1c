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
trap 'rm -rf "$copies"' EXIT
chmod 755 "$copies"
cp "$ROOT/build/bin/dstrace" "$PROGRAMS"/{crowd,forkexec,stages,calls} "$copies"
PATH=$copies:$PATH
# As udev would.
chgrp $GROUP /dev/dstrace

become_member() {
	chmod 777 .
	RECORD=("${MEMBER[@]}" "${RECORD[@]}")
	RUN=("${MEMBER[@]}" "${RUN[@]}")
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

run_tests "$@"
