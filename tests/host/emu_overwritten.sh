#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# An emulated program runs the new code of a library whose file is written in place.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# expect_new_code HOW: both versions of answer() run, and neither is decoded as the other.
expect_new_code() {
	local offset old new

	cat >library.s <<-'EOF'
		.globl answer
		.type answer, @function
		answer: .byte 0xeb, 0
		mov $1, %eax
		ret
		mov $2, %eax
		ret
		.size answer, . - answer
	EOF
	gcc -shared -nostdlib -Wl,--build-id,-z,noexecstack library.s -o library.so
	gcc "$FIXTURES/overwrite.c" -o overwrite
	offset=$(objdump -dF library.so | sed -n 's/.*<answer> (File Offset: \(.*\)):$/\1/p')
	expect_status 0 dstrace record -b emu -- ./overwrite "$1" "$PWD/library.so" $((offset + 1))
	expect_equal "$(<out)" '1 2'
	old=$(printf '%#x %#x' $((offset)) $((offset + 7)))
	new=$(printf '%#x %#x' $((offset)) $((offset + 13)))
	dstrace show --format json 2>err |
		jq -r '.items[] | .reason // (.from | select(.object // "" | test("library")) | .offset)' | xargs >seen
	# The old code is a gap if it was gone before the recorder had copied the file.
	expect_match seen "^($old|no-code( mismatch)*) $new\$"
}

test_opened_after_it_has_run() {
	expect_new_code late
}

test_opened_before_it_is_mapped() {
	expect_new_code early
}

test_opened_by_another_process() {
	expect_new_code child
}

EACH_TEST=needs_emulation run_tests "$@"
