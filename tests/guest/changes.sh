#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that change their mappings while they are traced.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# The program says what it calls.
test_every_change_of_a_mapping_is_logged() {
	expect_status 0 "${RECORD[@]}" -- movecode
	dstrace show --format json | grep -v '"from":{"address":"0x0"' |
		sed -En 's/.*"to":\{"address":"(0x200.....)"(.*"function":"([a-z]*)")?.*/\1 \3/p' |
		sed 's/ $/ null/' | sort >found
	sort out >wanted
	expect_same_file found wanted
}

run_tests "$@"
