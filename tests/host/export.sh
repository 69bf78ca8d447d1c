#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace export: lcov is judged by gcov and genhtml, and AutoFDO's profile by create_gcov.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

SOURCE=$ROOT/tests/programs/covered.c

record() {
	needs_emulation
	expect_status 0 dstrace record -b emu "$@"
}

# gcov_counts JQ_FILTER: over the one file of a run with gcov's counters.
gcov_counts() {
	if [[ ! -e counted ]]; then
		gcc -O0 --coverage -fprofile-update=atomic "$SOURCE" -o counted
		./counted
	fi
	gcov -b --json-format --stdout counted-covered.gcda | jq -r ".files[0] | $1" | sort
}

# source_lines < DA_LINES
source_lines() {
	sed -E 's/DA:([0-9]+),.*/\1p/' | sed -n -f - "$SOURCE"
}

# branch_counts < TRACEFILE: "LINE COUNT" for each way out of each branch.
branch_counts() {
	awk -F '[:,]' '$1 == "BRDA" { print $2, $5 + 0 }' | sort
}

test_lcov_agrees_with_gcov() {
	local switch

	needs genhtml
	record -- "$PROGRAMS/covered"
	expect_status 0 dstrace export --format lcov -o info
	expect_equal "$(cat out err)" ''
	expect_equal "$(grep ^SF: info)" "SF:$SOURCE"

	gcov_counts '.functions[] | "FNDA:\(.execution_count),\(.name)"' >wanted
	grep ^FNDA: info | sort >got
	expect_same_file got wanted

	gcov_counts '.lines[] | "DA:\(.line_number),\(.count)"' >wanted
	grep ^DA: info | sort >got
	expect_match wanted ',0$'
	# gcov counts labels, which have no code, and leaves out braces, which have.
	comm -13 got wanted | source_lines >missing
	expect_no_match missing '[^:]$'
	comm -23 got wanted | source_lines >extra
	expect_no_match extra '[^{}]'

	# For gcov, a jump table is a branch with many ways out.
	switch=$(grep -n 'switch (' "$SOURCE" | cut -d: -f1)
	# shellcheck disable=SC2016 # jq's variable
	gcov_counts '.lines[] | .line_number as $line | .branches[] | "\($line) \(.count)"' |
		grep -v "^$switch " >wanted
	branch_counts <info | grep -v "^$switch " >got
	expect_same_file got wanted

	expect_status 0 genhtml --branch-coverage -o html info
	expect_equal "$(cat err)" ''
	expect_match out "lines.*\($(sed -n 's/^LH://p' info) of $(sed -n 's/^LF://p' info) lines"
	expect_match out "branches.*\($(sed -n 's/^BRH://p' info) of $(sed -n 's/^BRF://p' info) branches"
}

test_a_timer_changes_only_its_handler() {
	local first

	record -- "$PROGRAMS/covered"
	dstrace export --format lcov >calm
	record -- "$PROGRAMS/covered" timer
	dstrace export --format lcov >ticking
	expect_match ticking '^FNDA:[1-9][0-9]*,on_tick'
	first=$(sed -En 's/^FN:([0-9]+),on_tick/\1/p' calm)
	for file in calm ticking; do
		grep -Ev "on_tick|^(FN|L)H:|^DA:($(seq -s '|' "$first" $((first + 3))))," $file >$file.rest
	done
	expect_same_file ticking.rest calm.rest
}

test_library_and_other_kinds_of_program() {
	gcc -O0 -g -shared -fPIC -Dmain=entry "$SOURCE" -o libcovered.so.1
	echo 'int entry(int, char **); int main(int c, char **v) { return entry(c, v); }' >main.c
	gcc -g main.c ./libcovered.so.1 -o main
	record -- "$PROGRAMS/covered"
	dstrace export --format lcov >pie

	record -- sh -c './main; ./main'
	dstrace export --format lcov --object libcovered >library
	expect_match library '^FNDA:11200,classify'
	dstrace export --format lcov --object ./main >program
	expect_match program "^SF:$PWD/main.c"
	expect_match program '^FNDA:2,main'

	gcc -O0 -g -no-pie "$SOURCE" -o fixed
	record -- env ./fixed
	dstrace export --format lcov >got
	expect_same_file got pie

	record -- "$PROGRAMS/calls32"
	dstrace export --format lcov | grep '^FNDA:[1-9]' | sort >got
	record -- "$PROGRAMS/calls"
	dstrace export --format lcov | grep '^FNDA:[1-9]' | sort >wanted
	expect_same_file got wanted
}

# ranges SCRIPT_LINE...: those of a trace of ./code, as offsets from _start.
ranges() {
	{
		printf 'task 10 10 0\nexec code\n'
		map_line code
		printf '%s\n' "$@" | sed -E 's/@/0x4010/g'
	} | compose
	dstrace export --format autofdo 2>err | sed -En 's/^10(..)-10(..):/\1-\2:/p' | xargs
}

test_interrupts_signals_gaps_and_ends() {
	gcc -nostdlib -static -x assembler - -o code <<-'EOF'
		.globl _start
		_start:	.nops 0x10, 1
			jz 1f		# 10
			.nops 0x0e, 1
			jmp 1f		# 20
			.nops 0x0e, 1
		1:	.nops 8, 1	# 30
			syscall		# 38
			.nops 6, 1
			ret		# 40
	EOF
	# Interrupts, and the run to the last system call.
	expect_equal "$(ranges '0x0 @00' '0x0 @04' '0x0 @15' '@20 @30')" '00-20:1 30-38:1'
	# A handler at 3a, in the middle of a run.
	expect_equal "$(ranges '0x0 @00' '0x0 @3a' '@40 0x9000' '0x0 @08' '@10 0x9000')" '00-10:1 3a-40:1'
	# A fault, some time after an interrupt.
	expect_equal "$(ranges '0x0 @00' '0x0 @05')" '00-05:1'
	expect_equal "$(ranges '0x9000 @30' 'gap 1 5' '@40 0x9000')" '30-30:1 40-40:1'
	expect_match err 'the trace has 1 gap'
	expect_equal "$(ranges 'overwritten 7' '@20 @30' '@40 0x9000')" '20-20:1 30-40:1'
	expect_match err 'flight recording'
	# Lost mappings cost no branch.
	expect_equal "$(ranges '0x9000 @30' 'gap log-full 0' '@40 0x9000')" '30-40:1'
	# Each thread has its own run.
	expect_equal "$(ranges '0x0 @00' 'task 10 11 0' '0x0 @12' '@20 0x9000' 'task 10 10 0' '@10 0x9000')" \
		'00-10:1 12-20:1'
}

# expect_no_false_zero TRACEFILE: each 0 is marked, and genhtml does not call it covered.
expect_no_false_zero() {
	expect_match "$1" '^# Incomplete: '
	expect_match "$1" '^TN:incomplete$'
	expect_match "$1" '^# Line [0-9]+: not known$'
	expect_equal "$(grep -c '^DA:.*,0$' "$1")" "$(grep -Ec '^# Line [0-9]+: not known$' "$1")"
	expect_status 0 genhtml --branch-coverage -o html "$1"
	expect_equal "$(cat err)" ''
	expect_match out 'lines\.+: [0-9]{1,2}\.[0-9]%'
}

test_an_incomplete_trace_proves_no_zero() {
	needs genhtml
	record --last 100 -- "$PROGRAMS/covered"
	dstrace export --format lcov >flight
	expect_no_false_zero flight
	expect_match flight '^# A flight recorder did not keep the start'
	record --stop-on factorial -- "$PROGRAMS/covered"
	dstrace export --format lcov >stopped
	expect_no_false_zero stopped
	expect_match stopped '^FNDA:5600,classify'
	expect_match <(dstrace export --format autofdo) '^# The trace has 1 gap'
}

test_a_trace_of_address_ranges() {
	gcc -g -nostdlib -static -x c - -o code <<<'void outside(void) {} void _start(void) { outside(); }'
	# PSB, PSBEND, MODE.Exec, TIP.PGE to 0x401000 and TIP.PGD, with the first range in RTIT_CTL.
	printf '\x02\x82%.0s' {1..8} >packets
	printf '\x02\x23\x99\x01\xd1\x00\x10\x40\0\0\0\0\0\x01' >>packets
	printf '%s\n' 'task 10 10 0' 'exec code' "$(map_line code)" 'pt 4096 packets' | compose_pt 1 0x100000000
	dstrace export --format lcov >info 2>err
	expect_match info '^# Not all addresses were traced'
	expect_equal "$(grep -c '^FNDA:0' info)" "$(grep -c '^# The function at line 1: not known' info)"
}

test_lines_before_a_fault() {
	needs_emulation
	cat >fault.c <<-'END'
		int sink, *nowhere;
		void unused(void) { sink = 2; }
		int main(int count, char **words)
		{
			sink = 5;
			*nowhere = 6;
			sink = 7;
			__asm__ volatile(LAST : : "a"(60));
			return 0;
		}
	END
	# A system call that lies ahead need not have been reached.
	for last in nop syscall; do
		gcc -g -DLAST="\"$last\"" fault.c -o fault
		expect_status 139 dstrace record -b emu -- ./fault
		dstrace export --format lcov >info
		expect_equal "$(grep '^DA:[25-8],' info | xargs)" 'DA:2,0 DA:5,1 DA:6,1 DA:7,0 DA:8,0'
		expect_no_match info 'not known|Incomplete'
	done
}

test_create_gcov_reads_the_profile() {
	needs create_gcov
	# Debian's AutoFDO predates DWARF 5.
	gcc -O0 -gdwarf-4 -no-pie "$SOURCE" -o program
	record -- ./program
	dstrace export --format autofdo -o profile
	expect_status 0 create_gcov --profiler=text --profile=profile --binary=program --gcov=afdo \
		--gcov_version=1
	dump_gcov --gcov_version=1 afdo >dump
	expect_match dump '^classify total:[0-9]+ head:5600$'
	expect_match dump ': 5600 +classify:5600$'

	# Comments at the end do no harm.
	record --stop-on factorial -- ./program
	dstrace export --format autofdo -o profile
	expect_match profile '^# Incomplete'
	expect_status 0 create_gcov --profiler=text --profile=profile --binary=program --gcov=afdo \
		--gcov_version=1
	expect_match <(dump_gcov --gcov_version=1 afdo) '^classify total:[0-9]+ head:5600$'
}

test_failures_keep_the_file() {
	export DSTRACE_CACHE=off
	gcc "$SOURCE" -o program
	record -- ./program
	echo precious >kept
	expect_status 1 dstrace export --format lcov -o kept
	expect_match err 'program has no line tables. Build it with -g'
	expect_status 1 dstrace export --format autofdo --object nothing -o kept
	expect_match err "no file named 'nothing'"
	head -c -2000 dstrace.data >cut.data
	expect_status 1 dstrace export -i cut.data --format autofdo -o kept
	expect_match err 'kept was not written'
	expect_status 1 dstrace export -i cut.data --format autofdo
	expect_match out '^[0-9a-f]+->[0-9a-f]+:'
	expect_status 1 bash -c 'ulimit -f 1; dstrace export --format autofdo --object libc -o kept'
	expect_match err 'cannot write kept: File too large'
	expect_status 1 dstrace export --format autofdo -o missing/file
	expect_match err 'cannot write missing/file: No such file'
	ln dstrace.data twin
	expect_status 2 dstrace export --format autofdo -o twin
	expect_match err 'would replace the input'
	expect_status 2 dstrace export -o kept
	expect_match err 'choose a --format: .*lcov'
	expect_equal "$(cat kept)" precious
	expect_equal "$(find . -name '.dstrace*')" ''

	ln -s kept link
	dstrace export --format autofdo -o link
	dstrace export --format autofdo -o - >wanted
	expect_same_file kept wanted

	gcc -O1 "$SOURCE" -o program
	expect_status 1 dstrace export --format autofdo
	expect_match err 'program: it has changed'
}

run_tests "$@"
