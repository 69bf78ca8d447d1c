#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The limits of docs/file-format.md: a recording at each opens within 512 MiB, and one past it up to there.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# show_within MIB STATUS [OPTION...]
show_within() {
	expect_status "$2" prlimit --as=$(($1 << 20)) dstrace show --format raw "${@:3}"
}

# threads COUNT
threads() {
	seq 2 "$1" | awk '{ print "task 1", $1, "0\nfork 1 1" } END { print "task 1 1 0\n0x1 0x2" }' | compose
}

# mappings COUNT: as by a JIT, which flips a few pages between writable and executable.
mappings() {
	seq "$1" | awk 'BEGIN { print "task 1 1 0" } { print "map", 4096 * (1 + $1 % 2), "4096 0" }
		END { print "0x1 0x2" }' | compose
}

test_threads() {
	threads 1000000
	show_within 512 0
	expect_equal "$(<out)" '1 0x1 0x2'
	show_within 128 1
	expect_match err "out of memory after [0-9]+ threads .*ulimit -v"
	threads 1000001
	show_within 512 1
	expect_match err 'more than 1000000 threads'
}

test_mappings() {
	mappings 2000000
	show_within 512 0
	expect_equal "$(<out)" '1 0x1 0x2'
	mappings 2000001
	show_within 512 1
	expect_match err 'more than 2000000 mappings'
}

test_what_comes_before_a_limit_is_shown() {
	local ending

	for ending in '' die; do
		{
			printf 'task 1 1 0\n0x1 0x2\n'
			seq 2 1000001 | awk '{ print "task 1", $1, "0\nfork 1 1" }'
			printf 'task 1 1 0\n0x3 0x4\n%s' "$ending"
		} | compose
		show_within 512 1
		expect_equal "$(<out)" '1 0x1 0x2'
		expect_match err 'more than 1000000 threads, and is read only up to offset [0-9]+'
	done
	{
		printf 'task 1 1 0\n0x1 0x2\n'
		seq 2000001 | sed 's/.*/map 4096 4096 0/'
		echo 0x3 0x4
	} | compose
	show_within 512 1 --last 5
	expect_equal "$(<out)" '1 0x1 0x2'
	expect_match err 'more than 2000000 mappings, and is read only up to offset [0-9]+'
}

test_ids_that_claim_to_fill_the_file() {
	seq 1000000 | awk 'BEGIN { print "task 1 1 0" } { printf "%#x %#x\n", $1, $1 + 1e6 }' | compose
	# The size of the first event's list of ids.
	printf '\x01' | dd of=dstrace.data bs=1 seek=243 conv=notrunc status=none
	show_within 64 0 --last 1
	expect_equal "$(<out)" '1 0xf4240 0x1e8480'
}

test_a_thread_id_that_is_used_again_and_again() {
	seq 200000 | awk '{ print "task 2 2 0\nfork 1 1\n0x1 0x2\nexit" }' | compose
	show_within 512 0
	expect_equal "$(uniq -c out | xargs)" '200000 2 0x1 0x2'
}

test_a_chunk_that_claims_to_be_huge() {
	local at

	printf 'task 1 1 0\n0x1 0x2\ntime 2000\ntask 1 2 0\n0x3 0x4\n' | compose
	# The header of the last AUXTRACE record, which its size follows.
	at=$(LC_ALL=C grep -Poab '\x47\0{5}\x30\0' dstrace.data | tail -n 1 | cut -d : -f 1)
	printf '\xff\xff\xff\xff\xff\xff\xff\x7f' | dd of=dstrace.data bs=1 seek=$((at + 8)) conv=notrunc status=none
	show_within 512 1
	expect_equal "$(<out)" $'1 0x1 0x2\n2 gap damaged 1'
	expect_match err "damaged at offset $at"
}

run_tests "$@"
