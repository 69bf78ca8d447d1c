#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Stacks whose callers the ring has lost, and the place and address of a fault. GDB is the judge.

# shellcheck source=tests/host/calls.bash
. "$(dirname "$0")/calls.bash"

FAULT_LINE=$(grep -n 'the fault \*/' "$ROOT/tests/programs/lapse.c" | cut -d : -f 1)

# crash STATUS PROGRAM WAY: leaves the stack in ./shown.
crash() {
	needs_emulation
	expect_status "$1" dstrace record -b emu --last 100 --buffer 8k -- "$PROGRAMS/$2" "$3"
	dstrace show --stack >shown
}

# The name and line of each frame in lapse.c.
own_frames() {
	sed -En 's/^[ |] #[0-9]+ +([a-z]+).* (lapse\.c:[0-9]+).*/\1 \2/p' shown
}

# expect_as_in_gdb STATUS PROGRAM WAY [GDB_OPTION...]
expect_as_in_gdb() {
	gdb -q -batch -nx -iex 'set debug-file-directory /nonexistent' -ex run "${@:4}" -ex backtrace \
		--args "$PROGRAMS/$2" "$3" 2>&1 |
		sed -En 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([a-z]+) \(.* at .*(lapse\.c:[0-9]+)$/\2 \3/p' >wanted
	expect_match wanted '^main '
	crash "${@:1:3}"
	own_frames >got
	expect_same_file got wanted
	expect_no_match shown 'earlier callers|disagrees|a little later'
}

test_lost_callers_come_from_the_stack() {
	local program

	for program in lapse lapse32; do
		expect_as_in_gdb 139 "$program" null
		expect_match shown "^  #0 +store +lapse\.c:$FAULT_LINE  \(inlined\)$"
		expect_match shown '^  #1 +leaf +lapse\.c:[0-9]+$'
		expect_match shown '^  #2 +middle .*\(from the stack\)$'
		expect_match shown 'killed by SIGSEGV .*: address 0x0 is in the null page$'
	done
	dstrace show --stack --format json >items
	expect_equal "$(jq -r '.items[0] | .whole, .signal[], (.frames[:2][] | .from_stack)' items | xargs)" \
		'true SIGSEGV 0x0 null null true'
}

test_through_a_signal_frame() {
	expect_as_in_gdb 134 lapse handler -ex continue
	expect_match shown '^  #[0-9]+ +leaf .*\(SIGSEGV\)'
	expect_match shown 'took SIGSEGV .* killed by SIGABRT$'
	expect_as_in_gdb 134 lapse32 handler -ex continue
}

test_handler_on_a_stack_of_its_own() {
	expect_as_in_gdb 134 lapse alternate -ex continue
}

test_handler_that_exits() {
	expect_as_in_gdb 11 lapse exit -ex 'break _exit' -ex continue
	expect_match shown "took SIGSEGV .* lapse\.c:$FAULT_LINE: address 0x0"
}

test_call_through_null() {
	expect_as_in_gdb 139 lapse call
	expect_match shown '^  #0 +\?\? 0x0$'
}

test_the_trace_wins_over_a_smashed_stack() {
	crash 139 lapse smash
	expect_equal "$(own_frames | cut -d ' ' -f 1 | xargs)" 'store smash leaf'
	expect_match shown '^  #2 +leaf .*\(the stack disagrees\)$'
	expect_match shown 'earlier callers are not in the trace, and the stack has no valid return address'
}

# The C++ runtime throws again and catches, in functions that have no names.
test_uncaught_exception() {
	needs_emulation
	g++ -g -O2 -x c++ - -o uncaught <<<'int main() { throw 1; }'
	expect_status 134 dstrace record -b emu -- ./uncaught
	dstrace show --stack >shown
	expect_match shown '^  #[0-9]+ +main'
	expect_no_match shown disagrees
}

test_overflow_is_folded() {
	ulimit -s 1024
	crash 139 lapse overflow
	expect_match shown "a stack's guard"
	expect_match shown '^×[0-9],[0-9]{3}$'
	expect_equal "$(own_frames | cut -d ' ' -f 1 | uniq | xargs)" 'descend leaf middle main'
	[ "$(wc -l <shown)" -le 20 ] || fail "it is not folded: $(head -n 30 shown)"
}

test_read_only_address() {
	crash 139 lapse read-only
	expect_match shown 'address 0x[0-9a-f]+ is read-only$'
}

test_unwind_tables_come_from_the_cache() {
	needs_emulation
	cp "$PROGRAMS/lapse" gone
	expect_status 139 dstrace record -b emu --last 100 --buffer 8k -- ./gone null
	rm gone
	expect_match <(dstrace show --stack) '^  #3 +main .*\(from the stack\)$'
}

test_lcov_counts_up_to_the_fault() {
	local way

	gcc -g -x c - -o lines <<-'END'
		#include <signal.h>
		#include <unistd.h>
		int total, *good = &total, *bad;
		int main(int argc, char **argv)
		{
			signal(SIGSEGV, argc > 1 ? _exit : SIG_DFL);
			total += *good;
			total *= 3;
			total += *bad;
			return total;
		}
	END
	needs_emulation
	for way in '139' '11 handled'; do
		# shellcheck disable=SC2086 # it may be no word
		expect_status "${way% *}" dstrace record -b emu -- ./lines ${way//[0-9]/}
		dstrace export --format lcov >counts 2>err
		expect_equal "$(grep -E '^DA:(7|8|9|10),' counts | xargs)" 'DA:7,1 DA:8,1 DA:9,1 DA:10,0'
	done
}

run_tests "$@"
