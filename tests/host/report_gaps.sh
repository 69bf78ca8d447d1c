#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The report never folds steps across a gap.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

test_rounds_with_a_gap_are_not_folded() {
	local jumps

	build_sample sample -no-pie
	jumps=$(direct_branches sample | awk '$3 ~ /^main\+/ && n++ < 2 { print $1, $2 }')
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample
		printf '%s\ngap overflow 1\n' "$jumps"{,,,}
	} | compose
	expect_status 0 dstrace show --report
	expect_equal "$(sed '1,/last steps/d' out | grep -c '^  \*\*\* gap (overflow)')" 4
}

run_tests "$@"
