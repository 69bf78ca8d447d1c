#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# hist counts each event of a file by itself.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# two_events BRANCH_TYPES [ENTRY]: three samples of the first and one of the second, all alike.
two_events() {
	"$FIXTURES/compose-perf" stacks >dstrace.data <<-EOF
		event $1
		event $1
		map 0x10000 /absent/app
		1 7 0x10050 ${2-}
		2 7 0x10050 ${2-}
		1 7 0x10050 ${2-}
		1 8 0x10050 ${2-}
	EOF
}

# expect_apart HIST_OPTION...
expect_apart() {
	expect_status 0 dstrace hist --top 1 --format json "$@"
	expect_equal "$(jq -c '[.total, [.rows[] | [.event, .count]], [.events[]? | [.name, .total]]]' out)" \
		'[4,[[0,3],[1,1]],[["event1",3],["event2",1]]]'
	expect_status 0 dstrace hist --top 1 "$@"
	expect_match out '^4 .*; each of 2 events is counted apart$'
	expect_equal "$(sed -En 's/^([0-9]+ (of event.|[0-9.]+%)).*/\1/p' out | paste -sd ,)" \
		'3 of event1,3 100.0%,1 of event2,1 100.0%'
}

test_samples() {
	two_events 0
	expect_apart
}

test_branch_stacks() {
	two_events 8 0x10030/0x10040
	expect_apart --by edge
	expect_apart --branch-stack --tid 7 --tid 8
}

run_tests "$@"
