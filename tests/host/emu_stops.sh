#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# --stop-on under the emulated backend.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# expect_stop FUNCTION: the branch into it is the only one, and ends its thread's trace.
expect_stop() {
	expect_match err 'the trace ends where thread [0-9]+ reached a stop'
	dstrace show --format json >trace
	expect_equal "$(jq -r --arg name "$1" '(.items[] | select(.type == "gap") | .tid) as $tid |
		[.items[] | select(.tid == $tid)] |
		(map(select(.to.function == $name)) | length), .[-2].to.function, .[-1].reason' trace |
		xargs)" "1 $1 stopped"
}

test_in_a_pie() {
	emulate 0 --stop-on factorial -- "$PROGRAMS/covered"
	expect_stop factorial
	# Nothing before it is missing.
	dstrace export --format lcov >info
	expect_match info '^FNDA:5600,classify'
	emulate 0 --last 10 --stop-on signal_self -- "$PROGRAMS/covered"
	expect_stop signal_self
}

test_stack_is_that_at_the_stop() {
	emulate 0 --stop-on factorial -- "$PROGRAMS/covered"
	dstrace show --stack >stack
	expect_match stack '#0 +factorial'
	expect_match stack '#[1-9] +main'
}

test_in_a_thread() {
	emulate 0 --last 10 --stop-on in_thread -- "$PROGRAMS/parting" good
	expect_stop in_thread
	expect_equal "$(cat out)" good
	jq -e '.threads[0].tid != (.items[] | select(.type == "gap") | .tid)' trace
}

test_in_a_library() {
	emulate 0 --last 10 --stop-on qsort -- "$PROGRAMS/covered"
	expect_stop qsort
}

test_a_child_stops_its_parent_too() {
	emulate 0 --last 10 --stop-on "factorial@$PROGRAMS/covered" -- \
		sh -c "'$PROGRAMS/covered'; exec '$PROGRAMS/parting' good"
	expect_stop factorial
	expect_no_match shown 'parting\.c'
}

test_at_an_address() {
	local start

	start=$(nm "$PROGRAMS/loops" | awk '$3 == "_start" { print $1 }')
	emulate 0 --stop-on "$start-$(printf %x $((0x$start + 1)))" -- "$PROGRAMS/loops"
	expect_stop _start
}

test_never_reached() {
	emulate 0 --stop-on never_called -- "$PROGRAMS/covered"
	expect_no_match err stop
	expect_match shown _dl_fini
}

test_refusals() {
	expect_status 125 dstrace record -b emu --range main -- "$PROGRAMS/covered"
	expect_match err 'only the hardware of Processor Trace can keep to a --range'
	expect_status 125 dstrace record -b emu --stop-on nothing -- "$PROGRAMS/covered"
	expect_match err 'there is no function nothing'
}

EACH_TEST=needs_emulation run_tests "$@"
