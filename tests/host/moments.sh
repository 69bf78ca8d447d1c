#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Moments under the emulated backend, and in files.

# shellcheck source=tests/host/emu_native.bash
. "$(dirname "$0")/emu_native.bash"
BACKEND=emu EACH_TEST=needs_emulation
# shellcheck source=tests/moments.bash
. "$ROOT/tests/moments.bash"

# It may not read the process's memory either, so it has to wake each thread.
test_look_needs_no_ptrace() {
	become_ordinary
	install -t "${DSTRACE%/*}" "$PROGRAMS"/{look,confined,mishaps}
	PATH=${DSTRACE%/*}:$PATH
	UNDUMPABLE=1 DSTRACE_CACHE=off "${user[@]}" confined deny-ptrace look emu 0 mishaps stuck >told
	expect_stuck 4
}

test_owner_is_in_our_namespace() {
	unshare --pid --fork true 2>/dev/null || skip "this user cannot make namespaces"
	"$PROGRAMS/look" emu 100 unshare --pid --fork "$MISHAPS" stuck >told
	expect_stuck 5
}

test_faults_do_not_swell_a_recording() {
	FAULTS=20000 suffer 0 many_faults --last 100
	expect_moment faults=20000 "word=$MARK"
	(($(wc -l <moments) < 1000)) || fail "it has $(wc -l <moments) moments"
	FAULTS=20000 suffer 0 many_faults
	expect_moment faults=20000 came=store goes=recover "word=$MARK"
	expect_equal "$(grep -c kind=fault moments)" 260
}

test_perf_passes_them_over() {
	needs perf
	suffer 134 handled
	expect_status 0 perf script -i dstrace.data --itrace=be -F ip,sym
	expect_match out give_up
	expect_no_match out 'trace error'
}

# Of "mishaps handled", whose main() has its mark at that address.
test_fixture() {
	"$PROGRAMS/list-moments" "$ROOT/tests/fixtures/moments.data" 0x7ffcab58266c |
		sed -E 's/ (came|goes|in)=[^ ]+//g' >moments
	expect_same_file moments "$ROOT/tests/fixtures/moments.txt"
}

run_tests "$@"
