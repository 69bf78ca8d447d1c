#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Inputs that are kept for good: a recording of each backend, and what the fuzzers have found.
# Add to them, and never make one anew.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# JSON may gain members, so only those that the fixture's own has are compared.
expect_as_ever() {
	local fixture=$ROOT/tests/fixtures/$1

	expect_status 0 dstrace show -i "$fixture.data" --switches --format json
	jq -c --slurpfile now out '. as $old | paths(scalars | true) as $path |
		select(($old | getpath($path)) != ($now[0] | getpath($path))) | $path' "$fixture.json" >changed
	expect_equal "$(<changed)" ''
	expect_equal "$(jq '.items | length' out)" "$(jq '.items | length' "$fixture.json")"
}

test_bts() {
	expect_as_ever bts
	expect_equal "$(<err)" ''
}

test_pt() {
	expect_as_ever pt
}

test_pebs() {
	expect_as_ever pebs
}

test_emu() {
	expect_as_ever emu
}

# Its program patches itself, and faults in a loop of one direct jump.
test_emu_as_pt() {
	expect_as_ever emu-pt
}

test_findings_of_the_fuzzers() {
	local folder

	for folder in "$ROOT"/tests/fuzz/findings/*; do
		expect_status 0 "$PROGRAMS/fuzz/${folder##*/}" "$folder"/*
	done
}

run_tests "$@"
