#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Go's own tables serve beside the DWARF of a program's C.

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

run_tests "$@"
