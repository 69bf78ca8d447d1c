#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Random code, with a signal at each instruction of its translation; see sequences/judge.c.
# SEEDS='7 8 9' runs other seeds than each case's own.

# shellcheck source=tests/emu/lib.bash
. "$(dirname "$0")/lib.bash"

# judge SEED BITS [OPTION...]
judge() {
	local seed status base signals found states subject=$BUILT/subject options=("${@:3}")

	[[ $2 == 64 ]] || subject+=32 options+=(-3)
	for seed in ${SEEDS:-$1}; do
		echo "sequences ${options[*]} $seed $subject ${RECORD[*]} --"
		status=0
		"${BOUNDED[@]}" "$BUILT/sequences" "${options[@]}" "$seed" "$subject" \
			"${RECORD[@]}" -- >out 2>err || status=$?
		((status != SKIPPED)) || skip "$(<err)"
		((!status)) || fail "$(<err)"
		read -r base _ _ _ signals _ _ found _ states _ <out
		cat out
		# Only with these options may no piece be walked to its end.
		[[ $* =~ -[ck]|-s\ 0 ]] || ((states && signals > states && found * 4 >= states * 3)) ||
			fail "the signals have missed too many of the program's instructions"
		expect_no_gap

		# A jump to an address that is not canonical faults at once, but is recorded.
		dstrace show --format raw | awk -v prefix="${base%00000}" -v size=${#base} '
			index($2, prefix) == 1 && length($2) == size && length($3) < 18 &&
				$3 != "0x0" { print $2, $3 }' >recorded
		grep -v ' 0x0$' branches >stepped
		expect_same_file recorded stepped
	done
}

test_file() {
	judge '1 21' 64 -n 40 -s 400
}

test_file_32() {
	judge 4 32 -n 40 -s 400
}

test_writable() {
	judge 6 64 -w -n 25 -s 500
}

test_writable_32() {
	judge 7 32 -w -n 20 -s 500
}

# The signals come all the way to the kernel and back.
test_system_call() {
	judge 2 64 -k -n 2
	judge 3 32 -k -n 2
}

# The signals come on the way out of the cache, to code that has no translation yet.
test_cold() {
	judge 8 64 -c -n 6 -s 80
	judge 9 32 -c -n 6 -s 80
}

test_many_with_no_signals() {
	judge 10 64 -n 2500 -s 0
	judge 11 32 -n 1500 -s 0
	judge 12 64 -w -n 500 -s 0
}

run_tests "$@"
