#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What perf writes on hardware, or in versions, that the other tests do not have.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# expect_in_every_form STORY FILTER WANTED: for jq, over the JSON.
expect_in_every_form() {
	local form

	for form in '' pipe zstd zstd2 'pipe zstd2'; do
		# shellcheck disable=SC2086 # several words
		"$FIXTURES/compose-perf" "$1" $form >perf.data
		expect_status 0 dstrace show -i perf.data --format json
		expect_equal "$form: $(jq -r "$2" out | paste -sd ,)" "$form: $3"
	done
}

test_fields_after_the_branch_counters_of_a_group() {
	expect_in_every_form fields '.items[] | "\(.event) \(.latency) \(.source.level)"' \
		'event1 1 L1,event2 2 L1,event3 3 L1'
	expect_equal "$(dstrace show -i perf.data --format json --registers | jq -r '.items[].registers.rbx' | xargs)" \
		'0xb1 0xb2 0xb3'
}

test_modes_are_those_of_all_events() {
	expect_in_every_form fields '.user, .kernel' true,true
	expect_in_every_form losses '.user, .kernel' true,false
}

test_a_lost_sample_counts_once() {
	expect_in_every_form losses '.items[] | "\(.tid) \(.at.address // "\(.reason) \(.lost)")"' \
		'7 0x1,7 ring-full 5,7 0x2,7 overflow 1,7 0x3,-1 ring-full 3'
}

test_a_32_bit_vdso_is_not_taken_for_the_other() {
	expect_in_every_form vdsos '.items[].at.object' '[vdso],[vdso32]'
}

test_gaps_in_pt() {
	expect_in_every_form pt '.items[] | "\(.tid) \(.reason // .to.address)"' \
		'7 0x1000,7 no-code,7 busy,8 0x1000,8 no-code,8 overflow,7 0x1000,7 no-code'
}

test_a_damaged_mapping_costs_no_samples() {
	"$FIXTURES/compose-perf" short_mapping >perf.data
	expect_status 1 dstrace show -i perf.data --format raw
	expect_match err 'damaged at offset 304'
	expect_equal "$(xargs <out)" '7 0x1 7 0x2'
}

test_a_pipe_that_ends_inside_a_chunk() {
	local form

	for form in '' zstd; do
		"$FIXTURES/compose-perf" bts pipe $form | head -c -30 >perf.data
		expect_status 1 dstrace show -i perf.data --format raw
		expect_match err "cut short at offset $(wc -c <perf.data):"
		expect_equal "$(tail -n 1 out)" '7 0x6 0x7'
	done
}

test_a_file_that_ends_before_its_first_sample() {
	"$FIXTURES/compose-perf" vdsos | head -c 336 >perf.data
	expect_status 1 dstrace show -i perf.data
	expect_match err 'cut short at offset 336'
}

run_tests "$@"
