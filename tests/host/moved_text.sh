#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Text that a program has moved to other memory keeps its names. Other code there gets none.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

MOVETEXT=$PROGRAMS/movetext

# expect_moved CALLS NAMELESS: how often moved() returned, and the branches of other code.
expect_moved() {
	query '.from | "\(.function) \(.object) \(.file)"' >sources 2>err
	expect_equal "$(grep -c '^moved .*/movetext .*/movetext\.c$' sources)" "$1"
	expect_equal "$(grep -c '^null \[anonymous\]' sources)" "$2"
	expect_no_match err .
}

record() {
	needs_emulation
	expect_status 0 dstrace record -b emu -- "$MOVETEXT" "$@"
}

test_each_way_of_moving() {
	local how

	for how in mremap memfd 'fixed fork'; do
		# shellcheck disable=SC2086 # up to two arguments
		record $how
		expect_moved 100 0
	done
	dstrace export --format lcov >coverage
	expect_match coverage '^FNDA:100,moved$'
}

test_other_code_at_the_address() {
	record other
	expect_moved 0 9
	record writable overwrite
	expect_moved 100 9
}

# compose_moved PATH < BRANCHES: a recording of BTS, with that memory over the text of ./sample.
compose_moved() {
	local map

	map=$(map_line sample)
	printf 'task 10 10 0\nexec sample\n%s\n%s 0 %s\n%s\n' "$map" "${map% * *}" "$1" "$(cat)" | compose
}

# How many branches come from a function.
named() {
	query .from.function "$@" | grep -vc null || true
}

test_branches_prove_it() {
	local path count

	build_sample sample -no-pie
	branch_lines sample >branches
	count=$(wc -l <branches)
	for path in //anon '/memfd:text (deleted)' '/dev/hugepages/text'; do
		compose_moved "$path" <branches
		expect_equal "$(named)" "$count"
	done
	mkdir -p "root$PWD"
	DSTRACE_CACHE=off compose_moved //anon <branches
	mv sample "root$PWD"
	expect_equal "$(DSTRACE_CACHE=off named --sysroot root)" "$count"
}

test_branches_that_prove_nothing() {
	local from to

	build_sample sample -no-pie
	branch_lines sample >branches
	head -3 branches | compose_moved //anon
	expect_equal "$(named)" 0
	read -r from to <branches
	printf '%s %#x\n' "$from" $((to + 1)) | cat branches - | compose_moved //anon
	expect_equal "$(named)" 0
}

test_library_at_the_address_of_another() {
	build_sample sample -no-pie -Wl,--build-id=none
	objcopy --redefine-sym main=renamed sample other
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample
		map_line other
		branch_lines sample
	} | compose
	expect_equal "$(query .from.object | sort -u)" "$PWD/other"
}

run_tests "$@"
