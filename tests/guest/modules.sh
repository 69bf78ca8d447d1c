#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The examples, and other modules' use of the ds_* calls.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

EXTRA=${DSTRACE_MODULE%/*}/extra

test_example_debugger_shows_the_wild_jump() {
	expect_status 139 "$PROGRAMS/singlestep" -o steps -- "$PROGRAMS/wildjump" 30
	expect_status 0 "$ROOT/build/examples/bts-debugger" "$PROGRAMS/wildjump" 30
	expect_match out '^Segmentation fault'
	expect_equal "$(grep -c -- ' -> ' out)" 16
	grep '^0x[^0]' out | tail -n 8 >traced
	tail -n 8 steps | awk '{ print $2, "->", $3 }' >stepped
	expect_same_file traced stepped
	expect_match traced ' 0xdead0000$'
}

test_example_module_prints_its_calls() {
	local calls

	insmod "$EXTRA/examples/kernel/bts_example.ko" number=6
	rmmod bts_example
	dmesg | sed -n '/bts_example: 6 takes 8 steps/,$p' >log
	expect_no_match log missing
	calls=$(sed -En 's/.*-> (halve|triple)[.a-z0-9]*\+0x0\/.*/\1/p' log | xargs)
	# 6 3 10 5 16 8 4 2 1
	expect_equal "$calls" 'halve triple halve triple halve halve halve halve'
}

test_overflow_callback_loses_nothing_across_migrations() {
	local callbacks gaps refusals

	mkfifo gate
	(read -r <gate && exec "$PROGRAMS/migrate") &
	insmod "$EXTRA/tests/modules/bts_spool.ko" pid=$!
	echo >gate
	wait $!
	cat /sys/kernel/debug/bts_spool >spooled
	rmmod bts_spool

	read -r _ callbacks _ gaps _ refusals < <(tail -n 1 spooled)
	expect_equal "$gaps gaps, $refusals refusals" '0 gaps, 0 refusals'
	((callbacks > 100)) || fail "only $callbacks callbacks"
	# The shell's own branches are at longer addresses.
	grep -E '^0x4..... ' spooled >traced
	expect_same_file traced "$PROGRAMS/kselftest/migrate.steps"
}

run_tests "$@"
