#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Places in Go programs, whose own tables serve beside the DWARF of their C.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

test_go_has_lines_beside_c() {
	needs go
	needs_emulation
	echo '__attribute__((constructor)) static void in_c(void) {}' >part.c
	gcc -g -c part.c
	GOCACHE=$PWD/cache go build -o built -ldflags="-w -linkmode=external -extldflags=$PWD/part.o" \
		"$FIXTURES/stripped.go"
	GODEBUG=asyncpreemptoff=1 expect_status 0 dstrace record -b emu --stop-on 'stripped.go:20#4' -- ./built
	dstrace hist --by line --top all >counts
	expect_match counts ' part\.c:1  in_c '
	expect_match counts '^ *3 .* stripped\.go:21  main\.leaf '
}

# Each frame size has its own check of the stack. Every goroutine's stack has to grow on the way.
test_call_that_grows_the_stack_is_one_hit() {
	local size

	needs go
	needs_emulation
	{
		echo 'package main'
		for size in 8 1000 10000; do
			echo '//go:noinline'
			echo "func f$size(n int) byte { var a [$size]byte; a[n%$size] = 1"
			echo "	if n > 1 { a[0] = f$size(n - 1) }; return a[n*3%$size] }"
		done
		echo 'func main() { done := make(chan byte); for _, f := range []func(int) byte{f8, f1000, f10000} {'
		echo '	go func() { done <- f(500) }(); <-done } }'
	} >deep.go
	GOCACHE=$PWD/cache go build -o deep deep.go
	for size in 8 1000 10000; do
		expect_status 0 dstrace record -b emu --start-on "main.f$size#9999" -- ./deep
		expect_match err 'reached only 500 times'
	done
}

run_tests "$@"
