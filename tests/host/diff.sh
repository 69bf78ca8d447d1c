#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace diff finds the lines that tests/programs/parting.c marks.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

SOURCE=$ROOT/tests/programs/parting.c

# record_as NAME [OPTION...] -- COMMAND...
record_as() {
	needs_emulation
	dstrace record -b emu -o "$@" >out 2>err || (($? > 128)) || fail "$(cat err)"
}

# record_modes ARGUMENT...: a recording named after each.
record_modes() {
	for mode; do
		record_as "$mode" -- "$PROGRAMS/parting" "$mode"
	done
}

line_of() {
	grep -n "/\* $1 \*/" "$SOURCE" | cut -d: -f1
}

# verdict JQ_FILTER DIFF_ARGUMENT...: about the foremost thread of runs that differ.
verdict() {
	expect_status 1 dstrace diff --format json "${@:2}"
	jq -r ".threads[0] | $1" out | xargs
}

test_only_own_code_counts() {
	record_modes good
	LD_BIND_NOW=1 record_as long -- "$PROGRAMS/parting" "$(printf 'g%.0s' {1..300})"
	expect_status 0 dstrace diff good long
	expect_match out '^The runs are equal in .*/parting: [0-9]+ branches of 4 threads'
	expect_no_match out Uncertain
	verdict .fork.object good long --all >object
	expect_match object '/ld-linux'
	verdict '.a.next.from.object, .a.next.to.object' --object libc good long >object
	expect_match object '/libc.so.6'
	expect_status 0 dstrace diff --all good good
}

test_threads_and_children() {
	local lines where='.number, .outcome, .fork.line, .a.goes_to.line, .b.goes_to.line'

	record_modes good main thread child
	lines="$(line_of fork) $(line_of good) $(line_of bad)"
	expect_equal "$(verdict "$where" good main)" "1 parted $lines"
	expect_equal "$(verdict "$where" good thread)" "3 parted $lines"
	expect_equal "$(verdict "$where" good child)" "4 parted $lines"
	expect_equal "$(jq -c '[.equal, .certain, [.threads[1:][].outcome]]' out)" \
		'[false,true,["equal","equal","equal"]]'
	expect_equal "$(verdict '.context | length, last.to.function' --context 3 good main)" '3 check'

	expect_status 1 dstrace diff main good
	expect_match out "^@ Both reach parting.c:$(line_of fork) in check"
	expect_match out "^- main, thread [0-9]+, goes to parting.c:$(line_of bad) in check"
	expect_match out "^\+ good, thread [0-9]+, goes to parting.c:$(line_of good) in check"
}

test_pointer_into_a_library_and_crash() {
	record_modes good pointer segv
	expect_equal "$(verdict '.fork.line, .a.goes_to.function, .b.goes_to.function' good pointer)" \
		"$(line_of pointer) puts unlink"
	expect_equal "$(verdict '.outcome, .a.goes_to.function, .b.goes_to' good segv)" 'prefix check null'
	expect_status 1 dstrace diff good segv
	expect_match out 'one run is a prefix of the other'
}

test_signal_handlers_are_passed_over() {
	record_as calm -- "$PROGRAMS/covered"
	record_as ticking -- "$PROGRAMS/covered" timer
	expect_status 0 dstrace diff --format json calm ticking
	jq -e '[.threads[].a.handlers] | add == 4' out
	jq -e '[.threads[].b.handlers] | add > 4' out
}

# at_base NAME BASE SED_SCRIPT: a recording of each branch of ./sample, edited.
at_base() {
	{
		printf 'task 10 10 0\nexec sample\n'
		map_line sample "$2"
		branch_lines sample "$2" | sed "$3"
	} | compose
	mv dstrace.data "$1"
}

# Emulation loads a program at one address every time.
test_bases_gaps_and_lone_threads() {
	build_sample sample -fPIE -pie
	at_base low 0x555555554000 ''
	at_base high 0x5634abcde000 '2{p;s/.* /0x0 /}'
	expect_status 0 dstrace diff low high

	at_base holed 0x5634abcde000 '3s/.*/gap 1 1/'
	expect_equal "$(verdict '.common, .b.gaps' low holed)" '2 1'
	jq -e '.certain == false' out
	expect_status 1 dstrace diff low holed
	expect_match out '^Uncertain: holed has 1 gap'

	at_base crowded 0x5634abcde000 '$ {p;s/^/task 10 11 0\nfork 10 10\n/}'
	expect_equal "$(verdict '.outcome, .a, .b.tid' low crowded)" 'unpaired null 11'

	# A handler that does not return is part of the path.
	at_base diverted 0x5634abcde000 '$ {p;s/.*/0x0 0x5634abcde000\n&/}'
	expect_equal "$(verdict .outcome low diverted)" prefix
}

test_trouble() {
	record_modes good
	record_as end --last 10 -- "$PROGRAMS/covered"
	record_as whole -- "$PROGRAMS/covered"
	expect_status 1 dstrace diff whole end
	expect_match out '^Uncertain: end is a flight recording'
	expect_status 2 dstrace diff good whole
	expect_match err 'the binaries differ'
	expect_status 2 dstrace diff good missing
	expect_match err 'cannot open missing'
	head -c -2000 good >short
	expect_status 2 dstrace diff good short
	expect_status 2 dstrace diff good
	expect_match err 'name two recordings'
}

run_tests "$@"
