#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Signals and deaths that come at a bad moment for the translator.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# expect_output CASE LINE: natively, and when it is recorded. The limit only makes a hang a failure.
expect_output() {
	local corner=(timeout --foreground --signal KILL 300 "$PROGRAMS/emu/corners" "$1")

	needs_emulation
	expect_status 0 "${corner[@]}"
	expect_equal "$(<out)" "$2"
	expect_status 0 dstrace record -b emu -- "${corner[@]}"
	expect_equal "$(<out)" "$2"
}

test_signalfd_shows_no_poke() {
	expect_output signalfd_of_all '128 bytes, signal 10'
	expect_match err 'far branch'
}

test_leaving_with_no_room_for_signals() {
	expect_output no_room_for_signals '128 bytes, signal 10'
	expect_match err 'far branch'
}

test_sent_fault_leaves_the_mask_alone() {
	expect_output sent_faults '0 handlers had a wrong mask'
	expect_no_match err untraced
}

test_parent_outlives_a_killed_child_of_vfork() {
	expect_output killed_after_vfork '30 were killed'
	expect_no_match err untraced
}

test_child_of_vfork_outlives_its_parent() {
	expect_output orphan_of_vfork xxxx
}

test_handler_that_is_set_during_a_vfork() {
	expect_output handler_set_during_vfork 'nothing is blocked'
	expect_no_match err untraced
}

test_bad_pointer_with_sigsegv_pending() {
	expect_output bad_pointer_with_segv_pending refused
	expect_no_match err untraced
}

run_tests "$@"
