#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The emulated backend beside the hardware one.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/../host/emu.bash"

test_equals_bts() {
	for program in corners signals32 forkexec wildjump; do
		recorded_paths -b bts -- "$PROGRAMS/$program" >"$program.bts"
		recorded_paths -b emu -- "$PROGRAMS/$program" >"$program.emu"
		expect_same_file "$program.emu" "$program.bts"
	done
}

test_auto_emulates_only_without_the_device() {
	expect_status 0 dstrace run -- "$PROGRAMS/onebranch"
	expect_no_match err emulat
	expect_status 0 setpriv --reuid 65534 --regid 65534 --clear-groups \
		dstrace run -- "$PROGRAMS/onebranch"
	expect_match err '^dstrace: emulating, because .*permission'
}

run_tests "$@"
