#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A start or a stop is found in every file that has its name, and in text that has been moved.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

MOVETEXT=$PROGRAMS/movetext

# The library's twin() runs twice, and then the program's. The library only has inlined() inlined.
build_twins() {
	cat >library.c <<-'EOF'
		static volatile int sum;
		static void twin(void) { sum++; }
		__attribute__((always_inline)) static inline void inlined(void) { sum++; }
		void enter(void) { twin(); twin(); inlined(); }
	EOF
	cat >twins.c <<-'EOF'
		void enter(void);
		static void twin(void) {}
		static void inlined(void) {}
		int main(void) { enter(); twin(); inlined(); return 0; }
	EOF
	gcc -g -shared -fPIC library.c -o library.so
	gcc -g twins.c "$PWD/library.so" -o twins
}

# expect_stop PLACE FUNCTION OBJECT RECORD_ARGUMENT...: where the last branch went.
expect_stop() {
	expect_status 0 dstrace record -b emu --stop-on "$1" "${@:4}"
	expect_match err 'reached a stop'
	expect_equal "$(query '.to | "\(.function) \(.object | sub(".*/"; ""))"' --last 1)" "$2 $3"
}

test_every_file_with_the_name_counts() {
	build_twins
	expect_status 0 dstrace record -b emu --start-on 'twin#9' -- ./twins
	expect_match err 'reached only 3 times'
	expect_status 0 dstrace record -b emu --start-on 'inlined#9' -- ./twins
	expect_match err 'reached only 2 times'
}

test_a_plain_stop_is_in_every_file() {
	build_twins
	expect_stop twin twin library.so -- ./twins
	expect_stop "twin@$PWD/twins" twin twins -- ./twins
}

test_text_that_is_moved() {
	local how

	for how in mremap memfd writable 'fixed fork'; do
		# shellcheck disable=SC2086 # up to two arguments
		set -- "$MOVETEXT" $how
		expect_status 0 dstrace record -b emu --start-on 'moved#999' -- "$@"
		expect_match err 'reached only 100 times'
		expect_status 0 dstrace record -b emu --stop-on moved -- "$@"
		expect_match err 'reached a stop'
	done
}

test_other_code_at_the_address_is_no_hit() {
	expect_status 0 dstrace record -b emu --start-on 'moved#999' -- "$MOVETEXT" writable overwrite
	expect_match err 'reached only 100 times'
	expect_status 0 dstrace record -b emu --stop-on moved -- "$MOVETEXT" other
	expect_no_match err 'reached a stop'
}

test_text_that_was_moved_before_the_attach() {
	local place program recorder

	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope ||
		skip "kernel.yama.ptrace_scope forbids attaching"
	mkfifo input output messages
	for place in moved 'moved#100'; do
		"$MOVETEXT" fixed wait <input >output &
		program=$!
		exec 3>input
		read -r _ <output
		dstrace record -b emu --stop-on "$place" -p $program 2>messages 3>&- &
		recorder=$!
		exec 4<messages
		read -r _ <&4
		echo >&3
		cat <&4 >err
		wait $recorder
		wait $program
		expect_match err 'reached a stop'
	done
}

EACH_TEST=needs_emulation run_tests "$@"
