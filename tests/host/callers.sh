#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace show --callers counts the stacks that GDB sees at a breakpoint.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# build GCC_OPTION...
build() {
	needs_emulation
	cat >calls.c <<-'EOF'
		#include <pthread.h>
		#include <unistd.h>

		volatile int sink;

		static inline void leaf(int n)
		{
			sink += getpid() + n;
		}

		static inline void twice(void)
		{
			leaf(1);
			leaf(2);
		}

		__attribute__((noinline)) void descend(int depth)
		{
			if (depth)
				descend(depth - 1);
			else
				leaf(3);
			sink++;
		}

		void *worker(void *unused)
		{
			twice();
			return unused;
		}

		int main(int argc, char **argv)
		{
			pthread_t thread;

			descend(argc + 2);
			for (int i = 0; i < argc + 4; i++)
				twice();
			pthread_create(&thread, 0, worker, 0);
			return pthread_join(thread, 0);
		}
	EOF
	gcc -g -pthread "$@" calls.c -o calls
	dstrace record -b emu -- ./calls 2>err
}

# Both print "COUNT FUNCTION CALLER:LINE...", of the program's own frames.
ours() {
	dstrace show --callers "$@" --format json |
		jq -r '.stacks[] | [.count, .frames[0].function,
			(.frames[1:][] | select(.file // "" | endswith("/calls.c") or . == "calls.c") |
			 "\(.function):\(.line)")] | join(" ")'
}

theirs() {
	printf 'break %s\ncommands\nsilent\nbt\ncontinue\nend\nrun\n' "$1" >script
	gdb -nx -batch -iex 'set debuginfod enabled off' -x script ./calls 2>gdb.err |
		sed -En 's/^#0 +(0x[^ ]+ in )?([a-z]+) .*/;\2/p; s/^#[0-9]+ +(0x[^ ]+ in )?([a-z]+) .* calls.c:([0-9]+)$/ \2:\3/p' |
		tr -d '\n' | tr ';' '\n' | grep . | sort | uniq -c | sed 's/^ *//'
}

test_stacks_are_those_of_gdb() {
	local level

	needs gdb
	for level in -O0 -O2; do
		build $level
		ours leaf >found
		expect_equal "$(cut -d' ' -f1 found | xargs)" '5 5 1 1 1'
		expect_equal "$(sort found)" "$(theirs leaf | sort)"
	done
}

test_text_and_filters() {
	local tid

	build -O2
	dstrace show --callers leaf >out
	expect_match out '^13 calls of leaf, from 5 stacks.$'
	expect_match out '^  #1   twice +calls.c:13  \(inlined\)$'
	expect_match out '^  #2   descend +calls.c:20  ×3$'
	expect_no_match out 'not in the trace|missing'
	expect_equal "$(ours leaf --function worker | xargs)" '1 leaf twice:13 worker:28 1 leaf twice:14 worker:28'
	tid=$(dstrace show --last 1 --format json | jq '.threads[1].tid')
	expect_equal "$(ours 'twi*' --tid "$tid")" '1 twice worker:28'
}

test_stacks_that_are_not_whole() {
	build
	dstrace record -b emu --last 300 -- ./calls 2>err
	dstrace show --callers _fini --last 300 >out
	expect_match out '^  ... earlier callers are not in the trace$'
	expect_equal "$(dstrace show --callers _fini --last 300 --format json | jq '.stacks[0].whole')" false
}

test_bad_requests() {
	build
	expect_status 1 dstrace show --callers lea
	expect_match err "no function named 'lea' is called in the trace"
	expect_status 2 dstrace show --callers leaf --calls
	expect_status 2 dstrace show --callers leaf --format raw
	expect_status 2 dstrace show --callers ''
}

run_tests "$@"
