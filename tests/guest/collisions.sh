#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# In PEBS formats 1 and 2 a record can name two counters. tests/modules/auditor.c checks that each
# of those is reported as lost, and warns otherwise.
BACKEND=pebs HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_books_balance_beside_perf() {
	load_auditor
	perf record -q --no-buildid --no-bpf-event -e instructions:upp -c 130 -m 1M -- \
		"${RECORD[@]}" --drain-period off -e branches -c 100 -- events 15000
	wait_for grep -q '^pebs traces [1-9]' $BOOKS
	cp $BOOKS books
	rmmod auditor
	# Not exact: some of the losses were perf's samples.
	expect_match books '^pebs traces 1 exact 0 with gaps 1 kept [1-9][0-9]{2,} lost [1-9]'
}

run_tests "$@"
