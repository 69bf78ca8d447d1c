#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs with a runtime of their own act as they do natively.

# shellcheck source=tests/emu/lib.bash
. "$(dirname "$0")/lib.bash"

ulimit -Sc 0

test_exceptions() {
	expect_as_native "$BUILT/exceptions"
	expect_match out 'caught a fault'
}

# sanitizes NAME REPORT
sanitizes() {
	# Older runtimes do not start with the widest randomisation of addresses.
	local command=(setarch -R "$BUILT/sanitized-$1")

	"${command[@]}" >/dev/null || skip "it does not run natively"
	expect_as_native "${command[@]}"
	run_both sh -c '"$@" 2>report; echo $?; grep SUMMARY report' - "${command[@]}" wrongly
	expect_match out "$2"
	expect_no_gap
}

test_address_sanitizer() {
	ASAN_OPTIONS=detect_leaks=0 sanitizes address 'heap-use-after-free .*sanitized.c'
}

test_thread_sanitizer() {
	sanitizes thread 'data race .*sanitized.c'
}

test_undefined_behaviour_sanitizer() {
	UBSAN_OPTIONS=print_summary=1 sanitizes undefined 'undefined-behavior .*sanitized.c'
}

# It stops the program's threads with ptrace, from a task that shares their memory.
test_leak_sanitizer() {
	setarch -R "$BUILT/sanitized-address" >/dev/null || skip "it does not run natively"
	run_both setarch -R "$BUILT/sanitized-address"
	expect_no_match err Sanitizer
}

test_go() {
	needs go
	GOCACHE=$PWD/cache go build -o preempted "$SOURCES/programs/preempted.go"
	expect_as_native ./preempted
	expect_match out 'nil pointer dereference'
}

test_rust() {
	rustc --version &>/dev/null || skip "rustc is not installed"
	rustc "$SOURCES/programs/panics.rs"
	expect_as_native ./panics
	expect_match err 'has overflowed its stack'
}

run_tests "$@"
