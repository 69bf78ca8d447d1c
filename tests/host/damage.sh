#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# One changed byte is a gap, and status 1, in every output. tests/unit/damage_test.c tries each byte.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"
# shellcheck source=tests/host/stories.bash
. "$ROOT/tests/host/stories.bash"

expect_damage() {
	expect_status 1 dstrace "$@"
	expect_match err 'dstrace.data is damaged at offset [0-9]+'
}

# expect_stretch_lost THREAD MOST: the thread's lines are the sound ones, but for one stretch.
expect_stretch_lost() {
	grep "^$1 " out >mine
	grep "^$1 " whole >all
	! cmp -s mine all || return 0
	sed '/gap damaged/,$d' mine >before
	tac mine | sed '/gap damaged/,$d' | tac >after
	cmp -n "$(wc -c <before)" before all
	tail -n "$(wc -l <after)" all | cmp - after
	expect_equal "$(grep -v 'gap damaged' mine | cksum)" "$(cat before after | grep -v 'gap damaged' | cksum)"
	(($(wc -l <all) - $(wc -l <mine) <= $2)) || fail "$(wc -l all mine)"
}

# spoil_the_middle STORY
spoil_the_middle() {
	$1
	cp dstrace.data sound
	dstrace show --format raw >whole
	spoil dstrace.data $(($(wc -c <sound) * 3 / 5))
}

expect_every_reader_tells() {
	expect_damage show --last 100000000
	expect_match out 'gap \(damaged\)'
	expect_damage show --format json --last 100000000 --function nothing
	expect_equal "$(jq .complete out)" false
	expect_damage show --calls
	expect_damage hist --jobs 2
	cat out err >both
	expect_match both gap
	expect_damage export --format folded
	expect_status 2 dstrace diff sound dstrace.data
	expect_match err 'damaged at offset'
	expect_status 0 dstrace show --last 10
}

test_bts() {
	spoil_the_middle long_bts
	expect_damage show --format raw
	expect_match out '^10 gap damaged 2730$'
	expect_stretch_lost 10 2730
	expect_stretch_lost 11 0
	expect_every_reader_tells
}

test_compressed_bts() {
	COMPRESS=1 spoil_the_middle long_bts
	expect_damage show --format raw
	expect_match out 'gap damaged'
	expect_stretch_lost 10 9400
	expect_stretch_lost 11 9400
	expect_every_reader_tells
}

test_pt() {
	spoil_the_middle long_pt
	expect_damage show --format raw
	expect_stretch_lost 10 $(($(wc -l <whole) / 4))
	expect_damage show --packets --format raw
	expect_match out '^bad 0$'
	expect_damage hist --jobs 2 --format json
	mv out by_two
	expect_damage hist --decoder libipt --format json
	expect_same_file out by_two
	expect_every_reader_tells
}

test_compressed_pt() {
	COMPRESS=1 spoil_the_middle long_pt
	expect_damage show --format raw
	expect_match out 'gap damaged'
	expect_stretch_lost 10 $(($(wc -l <whole) * 3 / 4))
}

test_samples() {
	"$PROGRAMS/compose-samples" 3 "$PROGRAMS/events" 401000 404000
	spoil dstrace.data 20000
	expect_damage show --format raw
	expect_equal "$(uniq -c out | xargs)" \
		'64 10 0x401000 1 10 gap damaged 64 72 10 0x401000 1 10 gap throttled 0 100 10 0x401000'
}

test_a_damaged_mapping_gives_no_wrong_name() {
	build_sample first -no-pie
	build_sample second -no-pie -Dtriangle=other
	printf '%s\n' 'task 10 10 0' "$(map_line first)" "$(address_of first triangle) 0x1" \
		"$(map_line second)" "$(address_of first triangle) 0x2" | compose
	expect_equal "$(query .from.function | xargs)" 'triangle other'
	# Into the address of the mapping, which is 56 bytes before its path.
	spoil dstrace.data $(($(grep -aob "$(realpath second)" dstrace.data | head -n 1 | cut -d : -f 1) - 53))
	expect_damage show --format json
	expect_equal "$(jq -r '.items[] | .reason // .from.function' out | xargs)" 'triangle damaged null'
}

run_tests "$@"
