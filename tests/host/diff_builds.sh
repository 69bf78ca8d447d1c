#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace diff compares a program before and after an edit.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

write_source() {
	cat >shop.c <<-'EOF'
		#include <stdio.h>
		#include <unistd.h>

		static int discount(int count)
		{
			if (count > 3) {
				puts("bulk");
				return 10;
			}
			fputs("few\n", stderr);
			return 0;
		}

		int total(int most)
		{
			int sum = 0;

			for (int i = 0; i < most; i++) {
				sum += discount(i);
				sum += getpid() < 0;
			}
			return sum;
		}

		int main(int argc, char **argv)
		{
			volatile int *result = &argc;

			*result = total(argc + 5);
			puts("done");
			return *result < 0;
		}
	EOF
}

# version NAME SED_SCRIPT GCC_OPTION...: edits the source in its place, builds it and records it.
version() {
	needs_emulation
	write_source
	sed -i "$2" shop.c
	gcc "${@:3}" shop.c -o shop
	dstrace record -b emu -o "$1" -- ./shop >out 2>err || (($? > 128)) || fail "$(cat err)"
}

MOVE='1i /* Two more\n * lines. */'
BREAK='s/count > 3/count >= 3/'

# parting JQ_FILTER A B
parting() {
	expect_status 1 dstrace diff --format json "${@:2}"
	jq -r ".threads[0] as \$t | $1" out | xargs
}

# shellcheck disable=SC2016 # jq's variable
WHERE='$t.forks.a.line, $t.forks.b.line, $t.a.goes_to.line, $t.b.goes_to.line'

test_a_changed_condition() {
	version old '' -g
	version new "$BREAK; $MOVE" -g
	expect_equal "$(parting "$WHERE, .certain" old new)" '6 8 10 9 true'
	expect_status 1 dstrace diff old new
	expect_match out '^  - shop.c:6 in discount:  if \(count > 3\) \{$'
	expect_match out '^@ Both reach shop.c:6 \| shop.c:8 in discount:  if \(count >= 3\) \{$'
	expect_match out '^\+ new, thread [0-9]+, goes to shop.c:9 in discount:  puts\("bulk"\);$'

	version old '' -g -O2
	version new "$BREAK; $MOVE" -g -O2
	expect_equal "$(parting "$WHERE" old new)" '6 8 10 9'
}

test_one_more_round() {
	local level

	for level in -O0 -O2; do
		version old '' -g $level
		version new 's/i < most/i <= most/' -g $level
		expect_status 1 dstrace diff old new
		expect_match out '^\+ new, .* goes to shop.c:19 in total'
	done
}

test_edits_that_change_no_course() {
	local swap='4,13{H;d}; 3a static int discount(int count);'$'\n''24{G}'

	version old '' -g
	version new "s/int sum = 0;/&\n getppid();/; $MOVE" -g
	expect_status 0 dstrace diff old new
	expect_match out '^The last edited line that ran in new is shop.c:19 in total:  getppid'
	expect_no_match out Uncertain
	version moved "$swap" -g
	expect_status 0 dstrace diff old moved
	expect_no_match out Uncertain
}

test_inlining_and_layout_are_no_difference() {
	version inlined '' -g -O2
	version called 's/^static int/__attribute__((noinline)) &/' -g -O2
	version plain '' -g
	expect_status 0 dstrace diff inlined called
	expect_status 0 dstrace diff plain inlined
	expect_match out '^Uncertain: .*/shop was built with another compiler or other options'
	version broken "$BREAK" -g -O2
	# shellcheck disable=SC2016 # jq's variable
	expect_equal "$(parting '$t.a.goes_to.line, $t.b.goes_to.line, $t.inexact' plain broken)" '10 7 true'
}

test_a_new_crash() {
	version old '' -g
	version new 's/result = &argc/result = 0/' -g
	# shellcheck disable=SC2016 # jq's variable
	expect_equal "$(parting '$t.outcome, $t.a.goes_to.line, $t.last_edit.b.line' old new)" 'prefix 30 27'
}

test_without_the_sources() {
	version old '' -g
	mv shop shop.old
	DSTRACE_CACHE=off version new "$BREAK; $MOVE" -g
	rm shop.c
	expect_equal "$(parting "$WHERE, .compared[0].rebuilt.no_text, .certain" old new)" \
		'6 8 10 9 true false'
}

test_without_debug_information() {
	version old ''
	version same 's/"done"/"all done, and a longer string"/'
	expect_status 0 dstrace diff old same
	expect_match out '^Uncertain: .*/shop has a build without debug information'
	version new 's/argc + 5/argc + 6/'
	# shellcheck disable=SC2016 # jq's variable
	expect_equal "$(parting '$t.forks.b.function' old new)" total
	version stripped "$BREAK" -s
	expect_status 2 dstrace diff old stripped
	expect_match err 'compiled with -g and not stripped'
}

test_other_names_and_a_library() {
	needs_emulation
	write_source
	sed "$BREAK; $MOVE" shop.c >store.c
	gcc -g -shared -fPIC -Dmain=shop shop.c -o libshop.so
	gcc -x c - -x none ./libshop.so -o user <<<'int total(int); int main(void) { return total(6) < 0; }'
	dstrace record -b emu -o old -- ./user >out 2>err
	gcc -g -shared -fPIC -Dmain=shop store.c -o libshop.so
	dstrace record -b emu -o new -- ./user >out 2>err
	expect_equal "$(parting "$WHERE, .certain" old new)" '6 8 10 9 true'
	expect_equal "$(jq -r '.threads[0].forks[].file | sub(".*/"; "")' out | xargs)" 'shop.c store.c'
}

run_tests "$@"
