#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# BTS records with a wrong source. Each case needs --quirk wrong-from on its CPU.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# One record in 61 is wrong.
test_sandy_bridge() {
	local program gaps

	for program in calls corners signals unwind calls32; do
		expect_status 0 "${RECORD[@]}" -- $program
		expect_steps_or_gaps $program
		gaps=$(grep -c ' gap wrong-source 1$' raw) || true
		expect_equal "$(grep -c gap raw || true)" "$gaps"
		(($(grep -vc gap branches) + gaps >= $(wc -l <"$STEPS/$program")))
		((gaps < $(wc -l <raw) / 61)) || fail "none of $gaps in $program was repaired"
	done
}

# With the ring filter on, a return from an interrupt to the head of a loop passes for one more round.
test_core_2() {
	expect_exact signals
	expect_exact forkexec
	expect_exact loops 0 --buffer 8k
}

run_tests "$@"
