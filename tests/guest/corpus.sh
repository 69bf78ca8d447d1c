#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The report of dstrace run finds the bug in each program of tests/corpus, with the hardware.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=tests/corpus/corpus.bash
. "$ROOT/tests/corpus/corpus.bash"

# Unpacking libc's debug file takes seconds here. Without it, this is also as most machines are.
without_debug_files() {
	[[ -d /usr/lib/debug ]] || return 0
	mount -t tmpfs none /usr/lib/debug
	trap 'umount /usr/lib/debug' EXIT
}
EACH_TEST=without_debug_files

test_c() {
	expect_corpus c "${RUN[@]}"
}

test_cxx() {
	expect_corpus cc "${RUN[@]}"
}

test_rust() {
	needs_rust_corpus
	expect_corpus rs "${RUN[@]}"
}

run_tests "$@"
