#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What the emulated backend records, judged by single-stepping and by stock perf.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# record_branches OPTION... -- COMMAND...: into ./branches. The command may be killed.
record_branches() {
	dstrace record -b emu "$@" 2>err || (($? > 128)) || fail "$(cat err)"
	dstrace show --format raw | "$PROGRAMS/by-thread" >branches
}

# expect_as_stepped PROGRAM [OPTION...]
expect_as_stepped() {
	record_branches "${@:2}" -- "$PROGRAMS/$1"
	expect_same_file branches "$PROGRAMS/steps/$1"
}

test_equals_single_stepping() {
	for program in loops calls corners signals threads forkexec wildjump nullcall sigkill \
		onebranch loops32 calls32 corners32 signals32 wildjump32; do
		expect_as_stepped $program
	done
}

test_smallest_ring_loses_nothing() {
	expect_as_stepped threads --buffer 8k
	record_branches -- "$PROGRAMS/sigkill" 500000
	mv branches whole
	record_branches --buffer 8k --drain-period off -- "$PROGRAMS/sigkill" 500000
	expect_same_file branches whole
}

test_flight_recorder_keeps_the_last_branches() {
	local kept

	for program in sigkill wildjump; do
		"$PROGRAMS/singlestep" -o stepped -- "$PROGRAMS/$program" 9000 || (($? > 128))
		record_branches --last 1000 --buffer 24000 -- "$PROGRAMS/$program" 9000
		kept=$(grep -c ^0x branches)
		((kept >= 1000 && kept < 4000)) || fail "kept $kept"
		tail -n "$kept" stepped | "$PROGRAMS/by-thread" >wanted
		expect_same_file branches wanted
	done
}

test_flight_recorder_forgets_replaced_mappings() {
	local kept

	emulate 0 --last 2000 -- "$PROGRAMS/antics" flip-code 30000
	kept=$(perf script -i dstrace.data --itrace=e --show-mmap-events | grep -c PERF_RECORD_MMAP2)
	((kept > 2 && kept < 20000)) || fail "kept $kept mappings"
	expect_match shown '-> zlibVersion '
	expect_no_match shown '\?\?'
}

# Each round runs new code at a new address. All of them would take 2 MB.
test_flight_recorder_forgets_code_that_has_gone() {
	gcc -xc - -o jit <<-'EOF'
		#include <sys/mman.h>
		int main(void)
		{
			for (char *page = (char *)(1 << 28); page < (char *)(1 << 28) + 8000 * 4096; page += 4096) {
				mmap(page, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
				*page = 0xc3;
				((void (*)(void))page)();
				munmap(page, 4096);
			}
			__builtin_trap();
		}
	EOF
	emulate 132 --last 100 --buffer 8k -- ./jit
	expect_no_match shown gap
	expect_match shown '-> \[anonymous\] 0x11f3f000'
	(($(stat -c %s dstrace.data) < 800 << 10)) || fail "kept $(stat -c %s dstrace.data) bytes"
}

test_flight_recorder_cuts_down_tasks_that_ended_long_ago() {
	local counts taken all

	emulate 0 -- "$PROGRAMS/antics" busy-tasks 2
	taken=$(dstrace show --format raw | cut -d ' ' -f 1 | sort | uniq -c | sort -n | awk 'NR == 2 { print $1 }')
	expect_status 0 dstrace run -b emu --last 100 -o dstrace.data -- "$PROGRAMS/antics" busy-tasks 280
	dstrace show --last 1 --format json | jq -r '.threads[] | "\(.tid) \(.overwritten)"' >threads
	dstrace show --format raw |
		awk 'NR == FNR { kept[$1]++; next } { print kept[$1], kept[$1] + $2 }' - threads >kept
	mapfile -t counts < <(cut -d ' ' -f 1 kept)
	expect_equal "${#counts[@]}" 282
	((counts[1] >= 20000)) || fail "the child that crashed has ${counts[1]} branches"
	((counts[3] >= 100 && counts[3] <= 1024)) || fail "an early thread has ${counts[3]} branches"
	((counts[281] >= 20000)) || fail "the last thread has ${counts[281]} branches"
	# What was not kept is counted in records: the branches, and a few notes.
	sed -n '4s/.* //p; 282s/.* //p' kept | while read -r all; do
		((all > taken - 100 && all < taken + taken / 100)) || fail "$all records for $taken branches"
	done
}

test_crash_is_explained() {
	ulimit -c 0
	expect_status 139 dstrace run -b emu -- "$ROOT/build/examples/crash"
	expect_match err 'leave +crash.c:[0-9]+ .*-> \?\? 0x414141414141]$'
	expect_match err 'killed by SIGSEGV at 0x414141414141, where no code is mapped'
	expect_no_match err '[0-9] s$'
	expect_equal "$(echo *)" 'err out'

	expect_status 139 dstrace run -b emu -- "$PROGRAMS/antics" non-canonical
	expect_match err '-> \?\? 0x4141414141414141]$'
	expect_status 134 dstrace run -b emu -- sh -c 'kill -ABRT $$'
	expect_match err 'killed by SIGABRT at 0x[0-9a-f]+ in .*kill'
	expect_status 134 dstrace run -b emu -- "$PROGRAMS/antics" abort-leaderless
	expect_match err 'killed by SIGABRT'
}

test_flight_recorder_with_a_device_as_output() {
	expect_status 139 dstrace run -b emu -o /dev/null -- "$ROOT/build/examples/crash"
	expect_match err 'killed by SIGSEGV at 0x414141414141'
	expect_status 2 dstrace run -b emu -o /dev/zero -- touch ran
	expect_match err 'names a device; give a file'
	expect_equal "$(echo *)" 'err out'
}

# Processor Trace of the hardware cannot count such rounds.
test_a_loop_of_direct_jumps_shows_each_round() {
	gcc -g -O1 -xc - -o scan <<-'EOF'
		#include <sys/mman.h>
		int main(void)
		{
			volatile char *at = mmap(0, 3 << 12, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			munmap((char *)at + (2 << 12), 1 << 12);
			for (;;)
				*at++;
		}
	EOF
	emulate 139 -- ./scan
	expect_no_match shown gap
	expect_equal "$(grep -c '^  main.* -> main' shown)" 8192
	expect_equal "$(perf script -i dstrace.data --itrace=b -F ip,sym,addr | grep -c ' main =>.* main$')" 8192
}

test_a_program_that_is_deleted_at_once_keeps_its_code() {
	local options

	for options in --buffer=1M --last=100000; do
		# shellcheck disable=SC2016 # for the inner shell
		DSTRACE_CACHE=$PWD/cache$options emulate 0 $options -- sh -c \
			'for from; do cp "$from" brief; ./brief; rm brief; done' - "$PROGRAMS"/{onebranch,loops,calls}
		expect_no_match shown gap
		expect_match shown 'fibonacci'
	done
}

test_a_call_has_its_real_duration() {
	local slept

	emulate 0 -- sleep 0.2
	slept=$(dstrace show --calls --format json |
		jq '[.. | objects | select(.type == "leave") | .duration_ns] | max')
	((slept >= 200000000)) || fail "the longest call took $slept ns"
}

test_each_handler_is_entered_from_the_kernel() {
	expect_status 0 dstrace record -b emu -- "$PROGRAMS/antics" timer
	expect_equal "$(dstrace show | grep -Ec '\[kernel\] +-> in_handler ')" "$(cat out)"
}

test_unloaded_library_keeps_its_names() {
	emulate 0 -- "$PROGRAMS/antics" load
	expect_match shown '-> zlibVersion '
	expect_no_match shown '\?\?'
}

test_threads() {
	emulate 0 -- "$PROGRAMS/antics" rename
	expect_thread other
	expect_thread myself
	emulate 0 -- "$PROGRAMS/antics" threads-around-fork
	expect_equal "$(grep -c -- '-> in_thread ' shown)" 2
}

# These rings leave room for about 250 tracers at once.
test_tracers_are_used_again() {
	emulate 0 --buffer 1G -- "$PROGRAMS/antics" threads 600
	expect_equal "$(grep -c -- '-> in_thread ' shown)" 600
	expect_no_match err untraced
}

expect_same_in_perf() {
	dstrace show --format raw | awk '$2 != "0x0" { print $2, $3 }' >ours
	perf script -i dstrace.data --itrace=be -F ip,addr |
		awk '$1 != "0" && $3 != "0" { print "0x" $1, "0x" $3 }' >theirs
	expect_same_file ours theirs
}

test_perf_reads_the_same_branches() {
	# Its loop has a low address, and the last target that a packet names a high one.
	gcc -no-pie -xc - -o low <<<'int rand(void); int main(void) { rand(); for (int i = 0; i < 9000; i++); }'
	emulate 0 -- ./low
	expect_same_in_perf
	emulate 0 -- ls /
	expect_same_in_perf
	perf script -i dstrace.data --itrace=b -F comm,ip,sym >named
	expect_match named '^ *ls .*readdir'
}

test_file_says_that_it_was_emulated() {
	emulate 0 -- "$PROGRAMS/onebranch"
	expect_equal "$(head -n 1 shown)" '(emulated)'
	expect_equal "$(dstrace show --format json | jq .emulated)" true
	expect_equal "$(dstrace show -i "$ROOT/tests/fixtures/bts.data" --format json | jq .emulated)" false
}

test_real_programs() {
	seq 40000 >numbers
	emulate 0 --last 2000 -- sh -c 'gzip <numbers | gzip -d | xz -0 -T3 --block-size=50k | xz -d'
	expect_same_file out numbers
	expect_thread gzip
	(($(grep -c '^xz$' names) > 3)) || fail "xz's threads are missing: $(cat names)"
	expect_no_match shown '\?\?'

	emulate 0 --last 2000 -- /usr/bin/python3 -Sc 'import zlib; print(zlib.crc32(b"a"))'
	expect_equal "$(cat out)" 3904355907
	expect_match shown python3
}

EACH_TEST=needs_emulation run_tests "$@"
