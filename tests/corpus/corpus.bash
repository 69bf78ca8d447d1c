# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Checks the report of each program here. Its first comment ends with its exit status, and another
# marks its line "at fault".

CORPUS=$PROGRAMS/corpus
# Printing a backtrace takes Rust millions of branches, more than a ring holds.
export RUST_BACKTRACE=0

# steps_of FILE: the rows of a report that are steps, as "FILE:LINE TEXT [NOTES]".
steps_of() {
	grep -Ev '^. #' "$1" | sed -En 's/^[ |] +([^ ]+ +)?([a-z_-]+\.[a-z]+:[0-9]+)  +/\2 /p' | tr -s ' '
}

# expect_one_screen FILE
expect_one_screen() {
	(($(wc -l <"$1") <= 40)) || fail "the report has $(wc -l <"$1") lines: $(<"$1")"
}

# expect_corpus SUFFIX RUN...: the line at fault is a step, and no step is a library's.
expect_corpus() {
	local source name status line level

	for source in "$ROOT"/tests/corpus/*."$1"; do
		name=${source##*/}
		status=$(sed -n '2s/.*Exit status: \([0-9]*\).*/\1/p' "$source")
		line=$(grep -n 'at fault' "$source" | cut -d : -f 1)
		for level in O0 O2; do
			expect_status "$status" "${@:2}" -- "$CORPUS/${name%.*}-$level"
			expect_one_screen err
			steps_of err >steps
			grep -q "^$name:$line .*at fault" steps || fail "$name:$line is not a step at -$level: $(<err)"
			expect_equal "$(cut -d : -f 1 steps | sort -u)" "$name"
		done
	done
}

needs_rust_corpus() {
	[[ -x $CORPUS/index-O0 ]] || skip "rustc was not installed when the tests were built"
}
