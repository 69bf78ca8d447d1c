#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/hwtest, with the guest as the machine under test.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

HWTEST=$ROOT/scripts/hwtest

unload_for_this_test() {
	[[ ${DSTRACE_MODULE-} ]] || fail "this is not the guest of dstrace-vm"
	rmmod dstrace
	trap '[[ -e /dev/dstrace ]] || insmod "$DSTRACE_MODULE"' EXIT
}

test_asks_first() {
	local answer

	for answer in '' 'no\n' 'y\n'; do
		printf '%b' "$answer" | expect_status 2 "$HWTEST"
		expect_match out 'Type yes'
		expect_match err 'nothing was done'
	done
	[[ ! -e hwtest-report.txt ]] || fail "there is a report"
}

test_report() {
	local report='my report'

	unload_for_this_test
	expect_status 0 "$HWTEST" -o "$report" --only 'bts/(trace:one_branch|overhead)' <<<yes
	expect_match "$report" '^model name\s*: .'
	expect_match "$report" "^$(uname -r | tr + .) "
	expect_match "$report" '^loaded for this test$'
	expect_match "$report" '^ok .*bts_wrap_hardware'
	expect_match "$report" '^ok bts/trace:one_branch$'
	expect_match "$report" '^bts: [0-9.]+ ns a branch, [0-9.]+ times as long$'
	expect_match "$report" '^PASSED: 2 tests$'
	[[ ! -e /dev/dstrace ]] || fail "the module stayed loaded"
}

# With every unit, and LBR.
test_assumptions_hold() {
	unload_for_this_test
	SCALE=1 BRANCHES=60000 expect_status 0 "$HWTEST" --only assumptions <<<yes
	expect_match hwtest-report.txt '^ok pt-perf/assumptions:interrupt_is_in_time$'
	expect_match hwtest-report.txt '^not tried bts/assumptions:kvm_guest_stays_out: '
	expect_match hwtest-report.txt '^PASSED: 13 tests$'
}

test_dead_hardware_fails() {
	[[ -e /dev/dstrace && ${DSTRACE_MODULE-} ]] || fail "this is not the guest of dstrace-vm"
	expect_status 1 "$HWTEST" <<<yes
	expect_match hwtest-report.txt '^not ok .*bts_known_branches'
	expect_match hwtest-report.txt '^FAILED: ds_selftest$'
	expect_match hwtest-report.txt '^FAILED: no backend can trace$'
	expect_no_match hwtest-report.txt PASSED
	[[ -e /dev/dstrace ]] || fail "it unloaded a module that it had not loaded"
}

run_tests "$@"
