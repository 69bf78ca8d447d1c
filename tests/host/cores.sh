#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Readers on several threads print what they print on one. See also tests/unit/pt_relay_test.c.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"
# shellcheck source=tests/host/stories.bash
. "$ROOT/tests/host/stories.bash"

# Two threads call through pointers, and between its rounds one of them rewrites a stub.
record_busy() {
	needs_emulation
	cat >busy.c <<-'END'
		#include <pthread.h>
		#include <stdlib.h>
		#include <string.h>
		#include <sys/mman.h>

		static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }

		static void *sort(void *code)
		{
			int numbers[400];

			for (unsigned int round = 0, seed = 1; round < 12; round++) {
				for (int i = 0; i < 400; i++)
					numbers[i] = rand_r(&seed);
				qsort(numbers, 400, sizeof(int), compare);
				if (code) {
					memcpy(code, round % 2 ? "\xeb\1\x90\xc3" : "\x90\x90\x90\xc3", 4);
					((void (*)(void))code)();
				}
			}
			return NULL;
		}

		int main(void)
		{
			pthread_t thread;

			pthread_create(&thread, NULL, sort, NULL);
			sort(mmap(NULL, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
			return pthread_join(thread, NULL);
		}
	END
	gcc -g -O1 -static -pthread busy.c -o busy
	expect_status 0 dstrace record -b emu -- ./busy
	# Less PT than 128 KiB starts no thread.
	dstrace show --packets --format raw >packets
	(($(awk '$1 == "bytes" { print $2 }' packets) > 200000)) || fail "$(<packets)"
}

# expect_alike STATUS ARGUMENT...: in the output and in the messages.
expect_alike() {
	expect_status "$@" --jobs 1
	mv out one
	mv err one.err
	expect_status "$@" --jobs 3
	expect_same_file out one
	cmp err one.err
}

test_every_reader() {
	local options

	record_busy
	for options in '--format raw' '' '--format json --function compare' --calls \
		'--calls --format json --depth 5' '--format raw --last 100000' '--fold --object busy' \
		'--callers compare' --stack; do
		# shellcheck disable=SC2086 # several words
		expect_alike 0 dstrace show $options
	done
	for options in perfetto folded lcov autofdo; do
		expect_alike 0 dstrace export --format $options
	done
}

test_cut_and_damaged() {
	local file

	record_busy
	head -c $(($(wc -c <dstrace.data) * 9 / 10)) dstrace.data >cut.data
	spoil dstrace.data $(($(wc -c <dstrace.data) * 3 / 5))
	for file in cut.data dstrace.data; do
		expect_alike 1 dstrace show -i $file --format raw
		expect_alike 1 dstrace show -i $file --calls
		expect_alike 1 dstrace export -i $file --format perfetto
	done
}

test_pipes() {
	long_pt 'time 3000'
	dstrace show --format raw --jobs 1 >one
	dstrace show -i - --format raw --jobs 3 < <(cat dstrace.data) | cat >out
	expect_same_file out one
	dstrace show --format raw --jobs 3 2>err | head -n 3 >out
	expect_equal "$(cat out err)" "$(head -n 3 one)"
}

test_a_failed_write_is_told() {
	long_pt 'time 3000'
	(
		trap '' XFSZ
		ulimit -f 1024
		expect_status 1 dstrace show --format raw --jobs 3
	)
	expect_match err 'File too large'
}

run_tests "$@"
