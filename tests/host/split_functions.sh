#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The parts of a split function are that function, in every view.

# shellcheck source=tests/matrix/lib.bash
. "$(dirname "$0")/../matrix/lib.bash"

export DSTRACE_CACHE=off

# counts OPTION...: a line "FUNCTION BRANCHES" for each row of the program's histogram.
counts() {
	dstrace hist --object tour --format json "$@" | jq -r '.rows[] | "\(.at.function) \(.count)"'
}

# branches_in FILE: those that leave from work() or a part of it, by the lines of the source.
branches_in() {
	dstrace show --format json | jq --arg file "$1" '[.items[].from // empty |
		select((.symbol // .function // "" | startswith("work")) and (.file | endswith($file)))] | length'
}

expect_two_functions_named_work() {
	record
	expect_equal "$(counts | grep ^work | sort)" \
		"$(printf 'work %s\n' "$(branches_in tour.c)" "$(branches_in other.c)" | sort)"
	expect_equal "$(counts --function work | sort)" "$(counts | grep ^work | sort)"
	expect_match <(dstrace show --callers work) '^12 calls of work'
	expect_no_match <(dstrace show --callers rare) 'work\.'
}

test_two_static_functions_of_one_name() {
	build_c gcc bfd -O2
	expect_equal "$(nm tour | grep -c ' work\.cold$')" 2
	expect_two_functions_named_work
	# With no symbols of files, only the code tells which part is whose.
	objcopy --strip-symbol tour.c --strip-symbol other.c tour
	expect_no_match <(readelf -sW tour) 'FILE .*(tour|other)\.c'
	expect_two_functions_named_work
}

test_an_offset_counts_from_the_part() {
	build_c gcc bfd -O2
	record
	expect_match <(dstrace show --function work) '^  work\.cold\+0x[0-9a-f]+ .* -> rare '
	expect_match <(dstrace hist --by addr --function work.cold) ' work\.cold\+0x'
	expect_equal "$(dstrace show --format json | jq -c '[.items[].to // empty | select(.symbol == "work.cold")][0] |
		[.function, .function_offset]')" '["work","0x0"]'
}

# With -hot-cold-split, clang calls the part.
test_a_part_that_is_called() {
	needs clang
	clang -O2 -fPIC -fsemantic-interposition -mllvm -hot-cold-split=true \
		-mllvm -hotcoldsplit-threshold=-1 -x c - -o tour <<-'END'
			volatile int sink;
			__attribute__((cold)) void rare(void) { sink++; }
			void work(int round) { if (round % 3 == 0) { rare(); sink *= 3; } sink--; }
			int main(void) { for (int round = 0; round < 12; round++) work(round); }
		END
	expect_match <(nm tour) ' work\.cold\.1$'
	record
	dstrace export --format folded >stacks
	expect_match stacks ';main;work;rare 4$'
	expect_no_match stacks 'cold|work;work'
	expect_match <(dstrace show --callers work) '^12 calls of work'
	# Nor does its return reveal a caller, where the trace begins within it.
	record --start-on rare
	expect_no_match <(dstrace export --format folded) 'work;work'
}

# assembly NAME CODE
assembly() {
	printf '.type %s, @function; %s: %s; .size %s, . - %s\n' "$1" "$1" "$2" "$1" "$1"
}

# expect_whole NAME FUNCTION PART [ALIAS]: FUNCTION jumps to PART, which calls leaf and jumps back.
expect_whole() {
	{
		# shellcheck disable=SC2016 # an immediate
		assembly _start '.globl _start; call .Lwhole; mov $60, %eax; xor %edi, %edi; syscall'
		assembly "$3" '.Lpart: call leaf; jmp .Lback'
		assembly leaf ret
		[[ ! ${4-} ]] || echo ".set $4, $2"
		assembly "$2" '.Lwhole: jmp .Lpart; .Lback: ret'
	} | gcc -nostdlib -static -x assembler - -o tour
	record
	dstrace export --format folded >stacks
	grep -Fxq "tour;_start;$1;leaf 1" stacks || fail "$3 is not $1: $(cat stacks)"
	counts --function "$2" >rows
	expect_equal "$(cat rows)" "$1 4"
}

test_names_of_parts() {
	local part rust=_ZN4shop4cold5order17h0123456789abcdefE

	for part in cold cold.0 warm org.0 eh __part.12 cold.1.cold cold.1.llvm.123; do
		expect_whole work work work.$part
	done
	expect_whole work.lto_priv.0 work.lto_priv.0 work.lto_priv.0.cold
	expect_whole work.llvm.123 work.llvm.123 work.cold.1
	expect_whole work.part.0 work.part.0 work.part.0.cold
	expect_whole 'shop::order(int)' _ZN4shop5orderEi _ZN4shop5orderEi.cold
	expect_whole 'Item::Item()' _ZN4ItemC1Ev _ZN4ItemC2Ev.cold _ZN4ItemC2Ev
	expect_whole shop::cold::order $rust $rust.cold.1
	expect_whole shop::order _RNvCs1_4shop5order _RNvCs1_4shop5order.warm
}

test_a_filter_takes_clones_too() {
	expect_whole work.lto_priv.0 work.lto_priv.0 work.lto_priv.0.cold
	expect_equal "$(counts --function work)" 'work.lto_priv.0 4'
	expect_whole work.3 work.3 work.3.cold
	expect_equal "$(counts --function work)" 'work.3 4'
}

# With no lines, diff goes by the functions that were entered.
test_diff_takes_no_part_for_a_call() {
	build_c clang lld -O2 -g0
	record -o whole.data
	mkdir split && cd split
	build_c clang lld -O2 -g0 -fbasic-block-sections=all
	record -o ../split.data
	dstrace diff ../whole.data ../split.data >out || (($? == 1))
	expect_no_match out __part
}

run_tests "$@"
