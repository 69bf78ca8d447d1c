#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Recordings that are piped or compressed.
# shellcheck disable=SC2002 # cat makes the pipes

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# Large enough for several blocks of zstd.
long_recording() {
	awk 'BEGIN { print "task 1 1 0"; for (i = 1; i < 40000; i++) printf "%#x %#x\n", i, i * i % 99991 + 1 }' |
		compose
	dstrace show --format raw >wanted
}

# expect_start_of_wanted: ./out is a good part of the whole.
expect_start_of_wanted() {
	(($(wc -l <out) > 1000)) || fail "only $(wc -l <out) lines: $(cat err)"
	head -n "$(wc -l <out)" wanted >start
	expect_same_file out start
}

test_zstd_file() {
	local input

	long_recording
	mkdir spool
	export TMPDIR=$PWD/spool
	zstd -q dstrace.data -o whole
	pzstd -q -p 2 dstrace.data -o parallel
	{ head -c 1000 dstrace.data | zstd; tail -c +1001 dstrace.data | zstd; } >frames
	for input in whole parallel frames; do
		expect_status 0 dstrace show --format raw -i $input
		expect_same_file out wanted
		cat $input | expect_status 0 dstrace show --format raw -i -
		expect_same_file out wanted
	done
	expect_equal "$(ls -A spool)" ''
}

test_damage_is_told_after_what_can_be_read() {
	long_recording
	zstd -q dstrace.data -o whole
	head -c $(($(wc -c <whole) * 3 / 4)) whole >short
	expect_status 1 dstrace show --format raw -i short
	expect_match err 'cannot decompress all of short: it is cut short'
	expect_start_of_wanted

	{ head -c -4 whole && printf sums; } >wrong
	expect_status 1 dstrace show --format raw -i wrong
	expect_match err 'cannot decompress all of wrong: .*checksum'

	head -c 20 whole | expect_status 1 dstrace show -i -
	expect_match err 'cannot decompress all of standard input'

	head -c 500000 dstrace.data | expect_status 1 dstrace show --format raw -i -
	expect_match err 'standard input is cut short at offset 500000'
	expect_start_of_wanted
}

test_refusals() {
	long_recording
	expect_status 1 dstrace show -i <(yes)
	expect_match err 'is not a recording'
	expect_status 1 dstrace show -i <(yes | zstd)
	expect_match err 'is not a recording'
	true | expect_status 1 dstrace show -i -
	expect_match err 'standard input is empty'
	expect_status 1 dstrace show -i - <&-
	expect_match err 'cannot read standard input'
	expect_status 1 env TMPDIR=missing dstrace show -i <(cat dstrace.data)
	expect_match err 'cannot unpack .* in missing: .*Set TMPDIR'
}

# expect_perfs_samples FILE
expect_perfs_samples() {
	perf script -i "$1" -F tid,ip 2>perf.err | awk '{ print $1, "0x" $2 }' | sort >theirs
	(($(wc -l <theirs) > 100)) || fail "$1 has only $(wc -l <theirs) samples"
	cat "$1" | expect_status 0 dstrace show -i - --format raw
	grep -v gap out | sort >ours
	expect_same_file ours theirs
	dstrace show -i "$1" --format json | jq -r '.items[] | .event // empty' | sort -u >events
	expect_match events '^cpu-clock'
}

# expect_perfs_branches FILE: from a pipe perf loses some, so it reads the same run from a file.
expect_perfs_branches() {
	perf_branches pt.z b | grep -Ev ' 0x0( |$)' | cut -d ' ' -f 2- >theirs
	cat "$1" | expect_status 0 dstrace show -i - --format raw
	grep -Ev ' 0x0( |$)' out | cut -d ' ' -f 2- >ours
	expect_same_file ours theirs
	query .to.function -i "$1" >names
	expect_match names '^run$'
}

# The small buffer makes many compressed records, and wraps in the middle of a sample.
test_what_perf_pipes_and_compresses() {
	local input size at

	cat >record <<-END
		record='perf record -q --no-buildid-cache --no-bpf-event --per-thread'
		samples="\$record -e cpu-clock:u -c 200000 -m 2"
		head -c 20000000 /dev/zero >/run/zeros
		\$samples -z -o samples.z -- sha256sum /run/zeros >/dev/null
		\$record -e intel_pt//u -z -o pt.z -- '$PROGRAMS/loops'
		\$record -e intel_pt//u -z -o - -- '$PROGRAMS/loops' | cat >pt.piped.z
		# There perf prepares the description of a tracepoint, which is no record.
		mount -t tmpfs tmpfs /tmp
		\$samples -e sched:sched_process_fork -z -o - -- sha256sum /run/zeros | cat >samples.piped.z
	END
	expect_status 0 dstrace-vm --no-module --cpu skylake --timeout 300 -- sh -e record
	for input in samples.z pt.z; do
		perf report -i $input --stats >stats
		expect_match stats 'COMPRESSED2? events'
	done
	expect_perfs_samples samples.z
	expect_perfs_samples samples.piped.z
	expect_perfs_branches pt.z
	expect_perfs_branches pt.piped.z

	dstrace show -i samples.z --format raw >wanted
	zstd -q samples.z
	expect_status 0 dstrace show -i samples.z.zst --format raw
	expect_same_file out wanted

	for input in samples.z samples.piped.z; do
		size=$(wc -c <$input)
		for ((at = size - 3; at > 0; at -= size / 40)); do
			head -c $at $input >part
			dstrace show -i part >out 2>err || (($? == 1))
			[[ $input == *piped* ]] || expect_match err '^dstrace: part is (cut short|damaged)'
			{ cat part && printf '\xff\xff\xff' && tail -c +$((at + 4)) $input; } >spoilt
			dstrace show -i spoilt >out 2>err || (($? == 1))
		done
	done
}

run_tests "$@"
