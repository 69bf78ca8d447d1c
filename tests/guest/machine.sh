#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_selftest_passes() {
	expect_status 0 dstrace selftest
	expect_match out '^ *ok .*bts_wrap_hardware'
	expect_no_match out 'not ok|SKIP'
}

run_tests "$@"
