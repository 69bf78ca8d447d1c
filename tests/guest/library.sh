#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that trace themselves, built against an installed copy of the library.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

CLIENTS=$PROGRAMS/installed

# bitmaps INPUT...: one for each, as ${maps[0]} and so on.
bitmaps() {
	"$CLIENTS/feedback" "$BACKEND" "${BUFFER-0}" "$@" >bitmaps
	mapfile -t maps <bitmaps
}

# only_in BITMAP OTHER: the counts of the counters that OTHER lacks, in order.
only_in() {
	local counter

	for counter in $1; do
		[[ " $2" == *" ${counter%:*}:"* ]] || echo "${counter#*:}"
	done | sort -n | xargs
}

test_region() {
	expect_status 0 "$CLIENTS/region"
	expect_equal "$(<err)" 'region: the result is 5'
	dstrace show -i region.data --format json >trace.json
	expect_equal "$(jq -r .backend trace.json)" "$BACKEND"
	dstrace show -i region.data >shown
	# fibonacci(5) makes 14 more calls.
	expect_calls fibonacci 15 <shown
	expect_match shown 'main.* -> dstrace_recorder_finish@plt'
	expect_no_match shown 'gap|dstrace_writer_|dstrace_recorder_(open|pump)'
}

test_fuzzer_finds_the_word() {
	expect_status 0 "$CLIENTS/fuzz"
	expect_equal "$(awk '{ print $3 }' out | xargs)" 'aaaa faaa fuaa fuza fuzz'
	expect_no_match err .
}

test_counts_are_exact() {
	bitmaps s1 s100 s5000 s100 +s100 f1 f0
	expect_equal "$(only_in "${maps[1]}" "${maps[0]}")" 99
	expect_equal "$(only_in "${maps[2]}" "${maps[0]}")" 255
	expect_equal "${maps[3]}" "${maps[1]}"
	expect_equal "$(only_in "${maps[4]}" "${maps[0]}")" 198
	# A branch that is not taken is new coverage too.
	expect_equal "$(only_in "${maps[6]}" "${maps[5]}")" 1
}

test_bitmap_is_the_same_anywhere() {
	local first

	bitmaps d s7 d d
	expect_no_match bitmaps 'error|^$'
	expect_equal "${maps[2]}|${maps[3]}" "${maps[0]}|${maps[0]}"
	first=${maps[0]}
	# At another address, and on a CPU with PT by other hardware.
	BACKEND=bts bitmaps d
	expect_equal "${maps[0]}" "$first"
}

test_a_library_can_be_covered_instead() {
	COVER_LIBM=1 bitmaps s9 d
	expect_equal "${maps[0]}" ''
	expect_match <(echo "${maps[1]}") '^[0-9]+:1 '
}

test_small_ring_goes_round_and_overflows() {
	local inputs=()

	while ((${#inputs[@]} < 150)); do
		inputs+=(s200)
	done
	BUFFER=16384 bitmaps "${inputs[@]}" s300000 s200 s200
	expect_match <(echo "${maps[150]}") '^error -75 .*buffer of 16 KiB.*larger'
	expect_equal "$(grep -cxF "${maps[0]}" bitmaps)" 152
}

test_generated_code() {
	bitmaps s9 g s9
	if [[ $BACKEND == pt ]]; then
		expect_match <(echo "${maps[1]}") '^error -75 .*no-code'
	else
		expect_no_match bitmaps error
	fi
	expect_equal "${maps[2]}" "${maps[0]}"
}

test_library_that_another_thread_loads() {
	bitmaps t t
	expect_no_match bitmaps 'error|^$'
	expect_equal "${maps[0]}" "${maps[1]}"
}

test_misuse_is_refused() {
	bitmaps s9 misuse s9
	expect_match <(echo "${maps[1]}") 'stopped already'
	expect_equal "$(grep -c 'belongs to thread' bitmaps)" 2
	expect_equal "${maps[4]}" "${maps[0]}"
}

run_tests "$@"
