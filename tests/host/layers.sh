#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/check-layers finds each kind of fault in a small tree.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

make_tree() {
	mkdir low high
	printf 'include: .\nlow\nhigh\n' >layers
	echo 'int base(void);' >low/base.h
	echo 'int base(void) { return 0; }' >low/base.c
	echo 'int top(void);' >high/top.h
	printf '#include "low/base.h"\nint top(void) { return base(); }\n' >high/top.c
}

# check STATUS
check() {
	local source

	for source in */*.c; do
		mkdir -p "objects/${source%/*}"
		cc -I . -c "$source" -o "objects/${source%c}o"
	done
	expect_status "$1" "$ROOT/scripts/check-layers" layers objects
}

test_include_that_points_up() {
	make_tree
	check 0
	echo '#include "high/top.h"' >>low/base.h
	check 1
	expect_match err '^low/base.h: includes high/top.h'
}

test_call_that_points_up() {
	make_tree
	echo 'int top(void); int other(void) { return top(); }' >low/other.c
	check 1
	expect_match err '^low/other.c: uses top of high/top.c'
}

test_circle_within_a_folder() {
	make_tree
	echo 'int ping(void); int pong(void) { return ping(); }' >low/pong.c
	echo 'int pong(void); int ping(void) { return pong(); }' >low/ping.c
	check 1
	expect_match err 'is in a circle of calls: p.ng in low/p.ng.c, p.ng in low/p.ng.c'
}

test_header_of_another_file() {
	make_tree
	echo 'int base(void);' >>high/top.h
	check 1
	expect_match err '^high/top.h: declares base\(\), which low/base.c defines'
}

test_folder_in_no_layer() {
	make_tree
	mkdir new
	echo 'int added;' >new/added.c
	check 1
	expect_match err '^new/added.c: is in no layer'
}

run_tests "$@"
