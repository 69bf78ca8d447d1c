#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Moments from the module, or with no module from the follower.

# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tests/moments.bash
. "$ROOT/tests/moments.bash"

expect_only_the_signal() {
	list
	expect_moment kind=fatal signal=11 mask=0x100 "ip=$(told ip)" stack=0
	expect_no_match moments 'word=|address='
}

# The checkout may be closed to other users.
test_undumpable_task_keeps_its_memory() {
	chmod 777 .
	cp "$ROOT/build/bin/dstrace" "$MISHAPS" .
	chgrp 4242 /dev/dstrace
	DSTRACE_CACHE=off expect_status 139 setpriv --reuid 4000 --regid 4000 --groups 4242 \
		./dstrace record -b "$BACKEND" --last 10 -- ./mishaps undumpable
	mv out told
	expect_only_the_signal
	rm dstrace.data
	suffer 139 undumpable --last 10
	expect_moment kind=fatal "word=$MARK"
}

test_cpus_have_no_stacks() {
	expect_status 139 "${RECORD[@]}" -C "0-$(($(nproc) - 1))" --last 10 -- "$MISHAPS" null
	mv out told
	expect_only_the_signal
}

test_with_the_kernel() {
	suffer 139 null --kernel --last 10
	expect_moment kind=fatal memory=null "ip=$(told ip)" "word=$MARK"
}

run_tests "$@"
