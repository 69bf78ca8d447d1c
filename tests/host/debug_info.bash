# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2119,SC2120 # options are optional
#
# What the tests of debug information share: a small program that crashes below an inlined call.
# Each form of its debug information must give the answers of the plain form.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

EACH_TEST=begin

# The inlined call is in the second unit, and in two pieces. With no C library each command is quick.
begin() {
	needs_emulation
	export DSTRACE_CACHE=$PWD/cache
	cat >start.c <<-'EOF'
		volatile int count, *volatile nowhere;
		void outer(int);
		__attribute__((noinline)) void boom(int n) { if (n == 2) *nowhere = 1; }
		void _start(void)
		{
			for (int n = 0;; n++)
				outer(n);
		}
	EOF
	cat >outer.c <<-'EOF'
		extern volatile int count;
		void boom(int);
		static inline __attribute__((always_inline)) void wrapper(int n)
		{
			if (__builtin_expect(n > 0, 0))
				boom(n);
			count++;
		}
		__attribute__((noinline)) static void hidden(int n)
		{
			count--;
			wrapper(n);
			count += 2;
		}
		void outer(int n) { hidden(n); count++; }
	EOF
	touch -d '1 hour ago' start.c outer.c
}

# build COMPILER [OPTION...]: makes ./p.
build() {
	"$1" -g -O2 -fno-pie "${@:2}" -c start.c outer.c
	"$@" -nostdlib -static -Wl,--build-id start.o outer.o -o p
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# stack_in FILE: the frames of a report, on one line.
stack_in() {
	awk '/^  #[0-9]/ { printf "%s%s %s", n++ ? ", " : "", $2, $3 }' "$1"
}

STACK='boom start.c:3, wrapper outer.c:6, hidden outer.c:12, outer outer.c:15, _start start.c:7'

record() {
	expect_status 139 dstrace record -b emu "$@" -- ./p
}

# expect_stack [SHOW_OPTION...]: with no warning.
expect_stack() {
	expect_status 0 dstrace show --report "$@"
	expect_equal "$(cat err)" ""
	expect_equal "$(stack_in out)" "$STACK"
}

# expect_warning REGEX [SHOW_OPTION...]: that, once, and no other.
expect_warning() {
	expect_status 0 dstrace show --report "${@:2}"
	expect_match err "$1"
	expect_equal "$(wc -l <err)" 1
}

# Places are compared by function, since other sections may move the code.
answers() {
	dstrace show --inlined --format json |
		sed -E 's/"(tid|pid|cpu|time|time_ns|address|offset)":[^,}]*//g' | grep '"branch"'
	dstrace export --format lcov
	dstrace hist --by line
}

# learn COMPILER [OPTION...]: notes the answers for plain DWARF.
learn() {
	build "$@"
	record
	answers >plain
	expect_match plain '"function":"wrapper","call_file":"[^"]*outer.c","call_line":12'
	expect_match plain '^FN:9,hidden$'
}

expect_plain_answers() {
	record
	expect_stack
	answers >ours 2>err
	expect_same_file ours plain
	expect_equal "$(cat err)" ""
}

# expect_stop PLACE: the trace ends there, before the crash.
expect_stop() {
	expect_status 139 dstrace record -b emu --stop-on "$1" -- ./p
	dstrace show --format json |
		jq -r '.items[].to | select(.function_offset == "0x0") | .function' >entered
	expect_equal "$(grep -E '^(outer|boom)$' entered | xargs)" "outer outer"
}

# dwz_p DWZ_OPTION...: moves nearly all the entries of ./p to shared.dwz.
dwz_p() {
	cp p twin
	dwz -m shared.dwz "$@" p twin
	rm twin
	readelf -p .debug_str shared.dwz | grep -q wrapper || fail "dwz has not moved the name"
}

# damage FILE SECTION [OFFSET]: overwrites 16 bytes of it.
damage() {
	local start

	start=$(readelf -SW "$1" 2>/dev/null | sed 's/.*\] //' | awk -v name="$2" '$1 == name { print $4 }')
	printf '\377%.0s' {1..16} | dd of="$1" bs=1 seek=$((0x$start + ${3:-0})) conv=notrunc status=none
}
