#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# --start-on and counted stops on the hardware.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tests/triggers.bash
. "$(dirname "$0")/../triggers.bash"

ROUNDS=$(command -v rounds)

test_running_process() {
	start_paced rounds paced
	start_recorder -p "$task" --start-on 'tick#250'
	proceed 1
	expect_exit "$task" 0
	expect_exit "$recorder" 0
	expect_last_turns
}

test_refusals() {
	expect_refusal 125 'has 6 addresses, and the CPU can watch only 4; .* -b emu' \
		"${RECORD[@]}" --start-on often_inlined -- rounds
}

test_needs_the_module() {
	[[ ! -e /dev/dstrace ]] || skip 'the module is loaded'
	expect_status 125 "${RECORD[@]}" --start-on step -- rounds
	expect_match err 'cannot count the hits of step .* load the module, or use -b emu'
}

run_tests "$@"
