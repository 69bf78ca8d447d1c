#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# dstrace.oops_branches: each kernel boots once, oopses in each way and then panics.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

BRANCHES=24

# crash_guest SERIES LAST_CRASH
crash_guest() {
	# shellcheck disable=SC2016 # for the guest to expand
	expect_status 137 dstrace-vm --kernel "$1" --append dstrace.oops_branches=$BRANCHES \
		--allow-oops --console console -- sh -c '
		insmod "${DSTRACE_MODULE%/*}/extra/tests/modules/crasher.ko" || exit
		for how in null interrupted flooded jump bug late_bug protection sleepers $0; do
			echo "<2>crash: $how" >/dev/kmsg
			[ $how != sleepers ] || "$1"
			(echo $how >/sys/kernel/debug/crasher)
		done' "$2" "$PROGRAMS/sleepers"
}

# expect_report HOW LAST_BRANCH PLACE: regular expressions, of the last two lines.
expect_report() {
	sed -En "/crash: $1/,/crash: /s/.*dstrace: +//p" console >"$1"
	expect_match "$1" "^last $BRANCHES branches on CPU [01], oldest first"
	expect_equal "$(grep -c -- ' -> ' "$1")" $BRANCHES
	expect_equal "$(grep -Eo -- '-> (first|second)_step\+0x0/' "$1" | xargs)" \
		'-> first_step+0x0/ -> second_step+0x0/'
	grep -v 'in interrupts' "$1" | tail -n 2 >end
	expect_match end "$2"
	expect_match end "^and on to $3"
	expect_no_match end 'exc_|oops|report_bug'
}

# check_kernel SERIES WILD_ADDRESS [nmi_panic]
check_kernel() {
	crash_guest "$1" "${3-panic}"
	expect_report null '-> crash_null\+0x0/.* \[crasher\]$' 'crash_null\+'
	expect_report interrupted '-> crash_null\+0x0/' 'crash_null\+'
	expect_match interrupted '^\([1-9][0-9]{2,} in interrupts are left out\)$'
	expect_report flooded '-> crash_flooded\+0x0/' 'crash_flooded\+'
	expect_report jump "-> $2\$" "$2"
	expect_report bug '-> crash_bug' 'crash_bug'
	expect_report late_bug '-> crash_bug' 'crash_bug'
	expect_match late_bug '^\([2-9][0-9]{4} in interrupts are left out\)$'
	expect_report protection '-> crash_protection\+0x0/' 'crash_protection\+'
	sed -En '/crash: sleepers/,/crash: /s/.*dstrace: +//p' console >sleepers
	expect_equal "$(grep -Eo -- '-> way_of_[a-z]+|other tasks ran' sleepers | xargs)" \
		'-> way_of_one other tasks ran -> way_of_another other tasks ran'
	if [[ ${3-} ]]; then
		expect_report nmi_panic ' -> vpanic\+0x0/' 'vpanic\+'
	else
		expect_report panic '^crash_panic.* -> panic\+0x0/' 'panic\+'
	fi
}

test_linux_6_1() {
	check_kernel 6.1 0xffffffffdead0000
}

test_linux_6_12() {
	check_kernel 6.12 0xffffffffdead0000
}

test_newest_linux() {
	check_kernel newest 0xffffffffdead0000 nmi_panic
}

test_32_bit() {
	check_kernel 6.1-686 0xdead0000
}

run_tests "$@"
