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
	expect_refusal 1 'there is no CPU 8' "${RECORD[@]}" -C 0-1,8
	expect_refusal 1 'there is no CPU 2' "${RECORD[@]}" -C 8,0-3
}

test_not_a_trace() {
	expect_refusal 1 'dstrace.data' dstrace show
	expect_refusal 1 'is not a' dstrace show -i "$PROGRAMS/loops"
}

test_usage() {
	local words

	for words in run 'record -p 1 -- true' 'record -C 1-0' 'run -b none true' \
		'run --last 0 true' 'run --buffer 1x true' 'info extra' 'selftest --fast'; do
		# shellcheck disable=SC2086 # a list of words
		expect_status 2 dstrace $words
		expect_match err '^dstrace'
	done
}

test_impossible_sizes() {
	expect_refusal 125 'from 8 KiB to 1 GiB' "${RUN[@]}" --buffer 1k -- true
	expect_refusal 125 'cannot keep 5000' "${RUN[@]}" --buffer 8k --last 5000 -- true
}

test_unwritable_output_runs_nothing() {
	expect_refusal 125 'cannot write nowhere/file' "${RECORD[@]}" -o nowhere/file -- touch ran
	[[ ! -e ran ]]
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

test_disarmed_kprobes() {
	local enabled=/sys/kernel/debug/kprobes/enabled

	start_paced "${RECORD[@]}" -- stages
	trap 'echo 1 >/sys/kernel/debug/kprobes/enabled' EXIT
	echo 0 >$enabled
	proceed 3
	expect_exit "$started" 0
	dstrace show --format=raw >raw
	expect_match raw 'gap log-full'
	expect_refusal 125 'kprobes are disarmed' "${RUN[@]}" -- true
}

test_full_disk() {
	mkdir small
	mount -t tmpfs -o size=256k tmpfs small
	trap 'umount small' EXIT
	expect_status 125 "${RECORD[@]}" -o small/file -- sh -c 'loops 100000 && echo finished'
	expect_match err 'No space left'
	expect_equal "$(<out)" finished
	expect_status 0 dstrace show -i small/file --format raw
	expect_match out 'gap no-room'
}

test_max_size_with_compression() {
	expect_status 0 "${RECORD[@]}" -z --max-size 24k -- \
		sh -c 'head -c 30000 /bin/sh | gzip >/dev/null && echo finished'
	expect_match err 'stopped tracing'
	expect_equal "$(<out)" finished
	(($(wc -c <dstrace.data) <= 24 << 10))
	expect_status 0 dstrace show --format raw --last 1
	expect_match out 'gap no-room'
}

run_tests "$@"
