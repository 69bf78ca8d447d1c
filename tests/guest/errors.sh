#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Each failure has its status and one message, and loses nothing.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_no_such_program() {
	expect_refusal 127 'no such program in PATH' "${RUN[@]}" -- no-such-program
	expect_refusal 127 'No such file' "${RECORD[@]}" -- ./no-such-program
	echo '#!/no/such/shell' >orphan
	chmod +x orphan
	expect_refusal 127 'its interpreter is missing' "${RUN[@]}" -- ./orphan
}

test_not_executable() {
	: >plain
	expect_refusal 126 'cannot run ./plain: Permission denied' "${RUN[@]}" -- ./plain
	expect_refusal 126 'cannot run /: ' "${RECORD[@]}" -- /
}

test_no_such_target() {
	expect_refusal 1 'there is no process 4000000' "${RECORD[@]}" -p 4000000
	expect_refusal 1 'kernel thread' "${RECORD[@]}" -p 2
	expect_refusal 1 'there is no CPU 7' "${RECORD[@]}" -C 7
}

test_failed_start_keeps_earlier_recordings() {
	mkdir kept
	echo new >kept/file
	echo old >kept/file.old
	expect_status 127 "${RECORD[@]}" -o kept/file -- no-such-program
	expect_status 126 "${RECORD[@]}" -o kept/file -- /
	expect_status 1 "${RECORD[@]}" -o kept/file -p 4000000
	expect_status 1 "${RECORD[@]}" -o kept/file -C 7
	expect_equal "$(grep -r '' kept | sort | paste -sd ' ')" 'kept/file.old:old kept/file:new'

	expect_status 0 "${RECORD[@]}" -o kept/file -- onebranch
	expect_equal "$(<kept/file.old)" new
}

run_tests "$@"
