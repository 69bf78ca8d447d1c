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

BASE=0x55550000

# Of the composed BTS on the standard input: how many branches in a row lead into each file.
expect_files() {
	"$FIXTURES/compose-perf" script >perf.data
	expect_status 0 dstrace show -i perf.data --format json
	jq -r '.items[] | select(.from.address != "0x0") |
		if .reason then "\(.reason):\(.lost)" else .to.object | split("/")[-1] end' out |
		uniq -c >files
	expect_equal "$(xargs <files)" "$*"
}

# visit FILE: a system call returns, and then the file's branches are taken.
visit() {
	echo '0x0 0x7000'
	echo '0x0 0x7008'
	branch_lines "$1" $BASE
}

# Leaves in $one and $two how many branches a visit takes.
build_libraries() {
	build_sample one
	build_sample two -O0
	cp one twin
	one=$(branch_lines one | wc -l) two=$(branch_lines two | wc -l)
}

test_the_code_tells_which_library_was_mapped() {
	build_libraries
	for file in one two one; do
		map_line $file $BASE
		visit $file
	done | sed '$a read' | expect_files "$one one $two two $one one"
}

test_what_nothing_tells_is_a_gap() {
	build_libraries
	{
		map_line two $BASE
		visit two
		for file in one twin; do
			map_line $file $BASE
			visit $file
		done
		printf 'switch\n%s\nread\n' "$(visit twin)"
	} | expect_files "$two two 2 remapped:$one $one twin"
}

test_a_switch_tells_which_library_was_mapped() {
	build_libraries
	for file in one twin; do
		printf '%s\nswitch\n%s\nswitch\n' "$(map_line $file $BASE)" "$(visit $file)"
	done | sed '$a read' | expect_files "$one one $one twin"
}

# Its record is in another buffer, which perf may have read earlier or later.
test_a_switch_does_not_tell_when_another_thread_mapped() {
	build_libraries
	printf '%s\nswitch\n%s\nswitch\nother %s\nread\n' "$(map_line one $BASE)" "$(visit one)" \
		"$(map_line twin $BASE)" | expect_files "1 remapped:$one"
}

# The two programs have the same code at the same addresses.
test_an_entry_point_tells_where_an_exec_was() {
	local file count=300

	cp "$PROGRAMS/calls" one
	cp one twin
	grep -m $count '^0x' "$PROGRAMS/steps/calls" >steps
	for file in one twin; do
		printf 'exec %s\n%s\n0x0 %s\n' $file "$(map_line $file)" "$(address_of $file _start)"
		cat steps
	done | sed '$a read' | expect_files "$count one $count twin"
	expect_equal "$(dstrace show -i perf.data | grep -o '^thread 7 (.*)' | xargs)" \
		'thread 7 (one) thread 7 (twin)'
}

# Wherever the switches fall around the execs. Each program has the same code at the same place.
test_switches_around_an_exec_change_nothing() {
	local file where

	for file in one two three; do
		cp "$PROGRAMS/calls" $file
	done
	for where in 1 2 3 4; do
		for file in one two three; do
			printf 'exec %s\n%s\n0x0 %s\n' $file "$(map_line $file)" "$(address_of $file _start)"
			grep -m 20 '^0x' "$PROGRAMS/steps/calls"
		done | sed -e "$((23 + where))i switch" -e '$a read' |
			expect_files '20 one 20 two 20 three'
	done
}

# The area holds 170 branches. The last snapshot comes more than a lap after the one before.
test_snapshots_of_bts_repeat_nothing() {
	local branch

	for branch in {1..900}; do
		echo "$branch $branch"
		((branch != 200 && branch != 250 && branch != 400 && branch != 900)) || echo snapshot 4096
	done | "$FIXTURES/compose-perf" script >perf.data
	dstrace show -i perf.data --format raw | awk '{ print $2 }' >found
	{
		printf '%#x\n' {31..200}
		printf 'gap\n'
		printf '%#x\n' {201..250}
		printf 'gap\n'
		printf '%#x\n' {251..400}
		printf 'gap\n'
		printf '%#x\n' {731..900}
	} >wanted
	expect_same_file found wanted
}

test_snapshots_of_pt_repeat_nothing() {
	"$FIXTURES/compose-perf" pt_snapshots >perf.data
	query .to.address -i perf.data >found
	printf '%#x\n' {4096..4255} >wanted
	expect_same_file found wanted
}

test_tracepoints_tell_the_threads_of_a_cpu() {
	expect_in_every_form pt_tracepoints '.items[] | select(.type == "branch") | .tid' 7,8,9
}

test_a_damaged_mapping_costs_no_samples() {
	"$FIXTURES/compose-perf" short_mapping >perf.data
	expect_status 1 dstrace show -i perf.data --format raw
	expect_match err 'damaged at offset 304'
	expect_equal "$(xargs <out)" '7 0x1 7 0x2'
}

test_a_damaged_offset_costs_no_branches() {
	"$FIXTURES/compose-perf" bts_at_the_end >perf.data
	expect_status 0 dstrace show -i perf.data --format raw
	expect_equal "$(xargs <out)" '7 0x1 0x2 7 0x3 0x4'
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
