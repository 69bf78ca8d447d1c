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

test_flight_recorder_cuts_down_tasks_that_ended_long_ago() {
	local counts

	expect_status 0 dstrace run -b emu --last 100 -o dstrace.data -- "$PROGRAMS/antics" busy-tasks 150
	(($(stat -c %s dstrace.data) < 80 << 20)) || fail "kept $(stat -c %s dstrace.data) bytes"
	dstrace show --last 1 --format json | jq -r '.threads[] | "\(.tid) \(.overwritten)"' >threads
	dstrace show --format raw |
		awk 'NR == FNR { kept[$1]++; next } { print kept[$1], kept[$1] + $2 }' - threads >kept
	mapfile -t counts < <(cut -d ' ' -f 1 kept)
	expect_equal "${#counts[@]}" 152
	((counts[1] >= 20000)) || fail "the child that crashed has ${counts[1]} branches"
	((counts[3] >= 100 && counts[3] < 1000)) || fail "an early thread has ${counts[3]} branches"
	((counts[151] >= 20000)) || fail "the last thread has ${counts[151]} branches"
	# These two took the same branches.
	expect_equal "$(sed -n '4s/.* //p' kept)" "$(sed -n '152s/.* //p' kept)"
}

test_crash_is_explained() {
	ulimit -c "$(ulimit -Hc)"
	expect_status 139 dstrace run -b emu -- "$ROOT/build/examples/crash"
	expect_match err 'leave\+0x[0-9a-f]+ +crash.c:[0-9]+ +-> \?\? 0x414141414141$'
	expect_match err 'killed by SIGSEGV at 0x414141414141, where no code is mapped'
	expect_no_match err qemu
	expect_equal "$(echo *)" 'err out'

	expect_status 139 dstrace run -b emu -- "$PROGRAMS/antics" non-canonical
	expect_match err '-> \?\? 0x4141414141414141$'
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

test_perf_reads_the_same_branches() {
	emulate 0 -- ls /
	dstrace show --format raw | awk '$2 != "0x0" { print $2, $3 }' >ours
	perf script -i dstrace.data --itrace=b -F ip,addr |
		awk '$1 != "0" { print "0x" $1, "0x" $3 }' >theirs
	expect_same_file ours theirs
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
