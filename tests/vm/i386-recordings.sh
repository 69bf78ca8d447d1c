#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What the i386 dstrace records on a Pentium M opens here, for us and for stock perf.
# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

WORKLOADS=$ROOT/build/i386/tests

in_guest() {
	insmod "$DSTRACE_MODULE"
	dstrace record -o threads.data -- ./threads
	dstrace show -i threads.data --format raw >threads.raw
	dstrace record -o vdso.data -- ./sysenter32
	dstrace record -o dynamic.data -- ./crash
	dstrace record --backend=emu -- ./threads 2>emu

	# Past what a 32-bit offset can name. The hole is in memory, and takes none.
	cp threads.data /run/large.data
	truncate -s 5G /run/large.data
	dstrace show -i /run/large.data --format raw >large.raw
	dstrace show -i native.data --format raw >native.raw
}

expect_single_stepping() {
	"$PROGRAMS/by-thread" >branches
	expect_same_file branches "$WORKLOADS/steps/threads"
}

test_no_complaint() {
	expect_boot_status 0
}

test_we_read_the_same_branches() {
	dstrace show -i "$GUEST/threads.data" --format=raw >raw
	expect_single_stepping <raw
	expect_same_file raw "$GUEST/threads.raw"
}

test_perf_reads_the_same_branches() {
	perf script -f -i "$GUEST/threads.data" --itrace=be -F tid,ip,addr |
		awk '{ print $1, "0x" $2, "0x" $4 }' | expect_single_stepping
	perf script -f -i "$GUEST/threads.data" --itrace=be -F ip,sym,addr >shown
	expect_match shown ' work => +[0-9a-f]+ wander'
}

test_the_vdso_travels_in_the_file() {
	dstrace show -i "$GUEST/vdso.data" >shown
	expect_match shown 'run\+.* sysenter\.c:[0-9]+ +-> __kernel_vsyscall +\[vdso\]'
}

test_crash_of_a_dynamic_program() {
	dstrace show -i "$GUEST/dynamic.data" --last 5 >shown
	expect_match shown 'leave\+0x.* crash\.c:[0-9]+ +-> \?\? 0x41414141$'
}

test_i386_reads_large_files_and_those_of_64_bit_machines() {
	expect_same_file "$GUEST/large.raw" "$GUEST/threads.raw"
	dstrace show -i "$GUEST/native.data" --format=raw >raw
	expect_same_file "$GUEST/native.raw" raw
}

test_emulation_is_refused() {
	expect_match "$GUEST/emu" 'emulation needs a 64-bit dstrace'
}

cp "$WORKLOADS"/{threads,sysenter32} "$ROOT/build/i386/examples/crash" "$GUEST"
cp "$ROOT/tests/fixtures/bts.data" "$GUEST/native.data"
boot 6.1-686 --cpu pentium-m
run_tests "$@"
