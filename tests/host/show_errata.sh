#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# BTS records with a wrong source, written by hand over tests/fixtures/errata.S.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

CORE_2=0x17 NEHALEM=0x1a HASWELL=0x3c

# addresses FROM:TO...: a line for each. They are labels or numbers.
addresses() {
	local item

	for item; do
		if [[ $item == gap ]]; then
			echo gap wrong-source 1
		else
			echo "$(address "${item%:*}") $(address "${item#*:}")"
		fi
	done
}

address() {
	if [[ $1 == 0x* ]]; then echo "$1"; else address_of errata "$1"; fi
}

# expect_read_as MODEL 'RECORD...' 'BRANCH...'
expect_read_as() {
	[[ -e errata ]] || gcc -nostdlib -static -Wl,--build-id "$FIXTURES/errata.S" -o errata
	# shellcheck disable=SC2086 # several words
	{
		printf 'task 10 10 0\nexec errata\n'
		map_line errata
		addresses 0x0:_start $2
	} | CPU_MODEL=$1 compose
	# shellcheck disable=SC2086
	addresses 0x0:_start $3 >wanted
	dstrace show --format raw | cut -d' ' -f2- >got
	expect_same_file got wanted
}

test_sound_records_stay() {
	local records='call:function return:back 0x0:again again:back skip:out 0x0:after'

	expect_read_as $NEHALEM "$records" "$records"
	expect_read_as $CORE_2 "$records" "$records"
}

test_other_cpus_are_not_checked() {
	expect_read_as $HASWELL 'skip:function' 'skip:function'
}

test_the_one_branch_that_fits_is_put_in() {
	expect_read_as $NEHALEM '0x1234:function call:back' 'call:function return:back'
	expect_read_as $NEHALEM 'call:function return:back return:out' \
		'call:function return:back skip:out'
}

# A return can lead anywhere, but this one is not on the way from the last target.
test_source_that_does_not_follow_from_the_record_before() {
	expect_read_as $NEHALEM 'return:function' 'call:function'
}

test_return_from_a_system_call_is_put_in() {
	expect_read_as $NEHALEM '0x0:out skip:after' '0x0:out 0x0:after'
}

# The loop may have gone round, or an interrupt may have returned to its top.
test_two_answers_or_none_are_a_gap() {
	expect_read_as $NEHALEM 'call:function return:back return:back skip:out' \
		'call:function return:back gap skip:out'
	expect_read_as $NEHALEM 'call:out 0x0:after' 'gap 0x0:after'
}

test_source_that_looks_like_the_kernel() {
	expect_read_as $NEHALEM 'call:function 0x0:back' 'call:function gap'
}

test_code_that_is_not_at_hand() {
	local jit='0x0:0x7000 0x7010:0x7020'

	expect_read_as $NEHALEM "$jit 0x7010:0x7040" "$jit gap"
}

test_core_2_errs_only_in_returns_from_the_kernel() {
	expect_read_as $CORE_2 'call:function return:back return:back' \
		'call:function return:back 0x0:back'
}

test_every_output_has_the_gap() {
	expect_read_as $NEHALEM 'call:function return:back return:back skip:out' \
		'call:function return:back gap skip:out'
	expect_match <(dstrace show) 'gap \(wrong-source\): by an erratum'
	expect_match <(dstrace show --format json) '"reason":"wrong-source","lost":1'
	expect_match <(dstrace show --calls) 'wrong-source'
	expect_match <(dstrace hist 2>&1) '1 gap'
}

run_tests "$@"
