#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace run --until-fail, on a program that counts its runs in a file.

# shellcheck source=tests/host/emu.bash
. "$(dirname "$0")/emu.bash"

# Its argument has a letter for each run: pass, crash in a thread, fail, or act as Ctrl-C does.
build() {
	needs_emulation
	cat >flaky.c <<-'EOF'
		#include <fcntl.h>
		#include <pthread.h>
		#include <signal.h>
		#include <stdlib.h>
		#include <unistd.h>

		void *work(void *letter)
		{
			if (*(char *)letter == 'c')
				abort();
			return letter;
		}

		int main(int argc, char **argv)
		{
			int runs = open("runs", O_WRONLY | O_CREAT | O_APPEND, 0600);
			char *letter = argv[1] + lseek(runs, 0, SEEK_END), input[4];
			pthread_t thread;

			write(runs, letter, 1);
			if (argc > 2)
				write(1, input, read(0, input, sizeof(input)));
			if (*letter == 'i' && !kill(atoi(getenv("DSTRACE_PID")), SIGINT))
				raise(SIGINT);
			pthread_create(&thread, 0, work, letter);
			pthread_join(thread, 0);
			return *letter == 'f' ? 3 : 0;
		}
	EOF
	gcc -g -pthread flaky.c -o flaky
}

repeat() {
	rm -f runs
	# shellcheck disable=SC2016 # the inner shell's
	env --default-signal=INT sh -c 'DSTRACE_PID=$$ exec dstrace run -b emu --until-fail "$@"' - "$@"
}

test_a_failure_is_compared_with_a_pass() {
	build
	echo mine >dstrace-fail.data
	expect_status 134 repeat 9 -- ./flaky ppcpp
	expect_equal "$(cat runs dstrace-fail.data)" ppcmine
	expect_match err 'SIGABRT'
	expect_match err '^dstrace: run 3 failed with status 134, and is recorded in dstrace-fail-2.data$'
	expect_match err '^dstrace: run 2 passed, and is recorded in dstrace-pass.data$'
	expect_match err '^Thread 2 of 2: the runs part'
	expect_match err '^@ Both reach flaky.c:9 in work'
	expect_no_match err Uncertain
	expect_status 1 dstrace diff dstrace-pass.data dstrace-fail-2.data
}

test_the_first_run_fails() {
	build
	expect_status 3 repeat 9 -o kept -- ./flaky fcpp
	expect_equal "$(cat runs)" fcp
	expect_match err 'run 1 failed with status 3, and is recorded in kept$'
	expect_match err 'run 3 passed, and is recorded in kept.pass$'
	expect_match err '^@ Both reach flaky.c:27 in main'
	expect_no_match err SIGABRT
	expect_status 3 repeat 2 -- ./flaky ffp
	expect_match err 'no run of 2 passed'
	expect_equal "$(echo dstrace-*)" dstrace-fail.data
}

test_no_run_fails() {
	build
	expect_status 0 repeat 3 -- ./flaky pppf
	expect_equal "$(cat err)" 'dstrace: no run of 3 failed, so no recording is kept'
	expect_equal "$(cat runs; echo dstrace-*)" 'pppdstrace-*'
}

test_each_run_gets_the_same_input() {
	build
	echo skipabcdefgh >input
	{ head -c4 >/dev/null && repeat 2 -- ./flaky pp echo; } <input >out 2>err
	expect_equal "$(cat out)" abcdabcd
	repeat 2 -- ./flaky pp echo < <(yes abc) >out 2>err
	expect_equal "$(xargs <out)" 'abc abc'
	# This pipe never has data, and never ends.
	mkfifo silent
	repeat 2 -- ./flaky pp <>silent 2>err
	echo whole | repeat 2 -- cat >out 2>err
	expect_equal "$(xargs <out)" 'whole whole'
}

test_an_interrupt_is_no_failure() {
	build
	expect_status 130 repeat 9 -- ./flaky pip
	expect_match err 'stopped by SIGINT after 1 whole run, with no failure$'
	expect_equal "$(cat runs; echo dstrace-*)" 'pidstrace-*'
	expect_status 3 repeat 9 -- ./flaky fip
	expect_match err 'run 1 failed .* dstrace-fail.data$'
}

test_bad_requests() {
	needs_emulation
	expect_status 2 repeat 0 -- true
	expect_status 2 repeat 2 -p 1
	expect_status 2 dstrace record --until-fail 2 -- true
	expect_status 127 repeat 5 -- ./absent
	expect_equal "$(wc -l <err)" 1
}

run_tests "$@"
