#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder: dstrace run, and record --last.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# expect_flight PROGRAM STATUS COUNT
expect_flight() {
	expect_status "$2" "${RUN[@]}" --format raw --last "$3" -- "$1"
	expect_equal "$(wc -l <err)" "$3"
	by-thread <err >branches
	has_lines branches $(($3 / 2)) || fail "too few branches: $(<err)"
	expect_last_steps "$1" $(($(wc -l <branches) - 1))
}

test_last_branches() {
	expect_flight loops 0 100
}

test_smashed_pointer() {
	expect_status 139 "${RUN[@]}" -o kept -- "$ROOT/build/examples/crash"
	expect_match err 'leave\+0x.* crash\.c:[0-9]+ +-> \?\? 0x414141414141$'
	dstrace show -i kept --last 20 >shown
	head -n -1 err >printed
	expect_same_file printed shown
}

test_record_keeps_the_last() {
	expect_status 0 "${RECORD[@]}" --last 1000 -- migrate
	read_trace
	expect_last_steps migrate 1000
	! has_lines branches 10000 || fail "nothing was overwritten"
}

run_tests "$@"
