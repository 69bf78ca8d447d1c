#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# export and diff give the same answers whatever made the trace, with real interrupts and ASLR.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_bts_and_pt_agree_under_aslr() {
	expect_status 0 dstrace record -b bts -o short -- parting g
	expect_status 0 dstrace record -b pt -o long -- parting good-and-with-a-much-longer-argument
	expect_status 0 dstrace record -b pt -o bad -- parting thread
	for run in short long; do
		dstrace show -i $run --last 1 --format raw | sed -n '1s/^[0-9]* //p' >>ends
		dstrace export -i $run --format lcov >$run.info
	done
	expect_equal "$(uniq ends | wc -l)" 2
	expect_match short.info '^FNDA:5,check'
	expect_same_file long.info short.info
	expect_status 0 dstrace diff short long
	expect_status 1 dstrace diff --context 0 short bad
	expect_match out '^Thread 3 of 4: the runs part'
	expect_match out '^@ Both reach parting.c:[0-9]+ in check'
}

run_tests "$@"
