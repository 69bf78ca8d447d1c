#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The emulated backend beside the hardware one.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_equals_bts() {
	for program in corners signals32 forkexec; do
		for backend in bts emu; do
			expect_status 0 dstrace record -b $backend -- $program
			read_trace
			mv branches $program.$backend
		done
		expect_same_file $program.emu $program.bts
	done
}

# The loader does the kernel's work, and this kernel is not the host's.
test_exec_is_as_in_this_kernel() {
	local fixed=(setarch -R env -i DSTRACE_CACHE=off) dstrace=$ROOT/build/bin/dstrace

	for program in "$PROGRAMS"/introspect{,32}; do
		"${fixed[@]}" "$program" start >native
		expect_status 0 "${fixed[@]}" "$dstrace" record -b emu --last 5 -- "$program" start
		expect_same_file out native
	done
	cp /bin/true busy
	expect_status 0 dstrace record -b emu --last 5 -- antics exec ./busy 7>>busy
	expect_equal "$(cat out)" ETXTBSY
}

test_auto_emulates_only_without_the_device() {
	expect_status 0 dstrace run -- onebranch
	expect_no_match err emulat

	# The checkout may be closed to other users.
	install -Dt bin "$ROOT/build/bin/dstrace" "$PROGRAMS/onebranch"
	install -Dt lib "$ROOT/build/lib/dstrace-emu.so"
	chmod 755 .
	expect_status 0 setpriv --reuid 4001 --regid 4001 --clear-groups bin/dstrace run -- bin/onebranch
	expect_match err '^dstrace: emulating, because .*permission'
}

EACH_TEST=needs_emulation run_tests "$@"
