#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What docs/silicon.md lists and ds_selftest does not try. These are for scripts/hwtest, so they
# need nothing of the virtual CPU and change no setting. SCALE makes their runs longer, and
# BRANCHES sets the length of the longest.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

: "${SCALE:=1}" "${BRANCHES:=$((200000 * SCALE))}"
RATE=/proc/sys/kernel/perf_event_max_sample_rate

# expect_whole OPTION...: a long loop has no gap, and no branch too few.
expect_whole() {
	local counts

	expect_status 0 "${RECORD[@]}" "$@" -- loops "$BRANCHES"
	counts=$(dstrace show --format=raw |
		awk '$2 == "gap" { gaps++ } $2 ~ /^0x[1-9]/ { n++ } END { print gaps + 0, n }')
	expect_equal "${counts% *}" 0
	((${counts#* } >= BRANCHES * 9 / 10)) || fail "only ${counts#* } branches"
}

test_interrupt_is_in_time() {
	expect_whole --drain-period off
}

test_small_ring_loses_nothing() {
	expect_whole --drain-period off --buffer 16k
}

test_restarts_lose_nothing() {
	expect_whole --drain-period 1
}

test_returns_from_the_kernel_are_kept() {
	expect_exact signals
	(($(grep -c ' 0x0 0x' raw) >= 10)) || fail "the trace lacks its returns from the kernel"
}

test_decodes_as_libipt() {
	seq $((2000 * SCALE)) >numbers
	expect_status 0 "${RECORD[@]}" -- gzip numbers
	dstrace show --format=raw >ours
	dstrace show --format=raw --decoder libipt >theirs
	expect_same_file ours theirs
	expect_no_match ours gap
}

test_lbr_filter_is_cleared() {
	taskset -pc 0 $BASHPID
	perf record -q -o lbr.data -e cycles:u -j any_call,u -c 1000 -- loops
	expect_exact corners
}

# The kernel's trace has interrupts between an exit and KVM's write of IA32_DEBUGCTL.
test_kvm_guest_stays_out() {
	expect_status 0 "${RECORD[@]}" -- kvm-guest
	dstrace show >shown
	expect_no_match shown 'never_called|\* gap'
	expect_calls after_exit 1000 <shown
	expect_status 0 "${RECORD[@]}" --kernel -- kvm-guest
	dstrace show >shown
	expect_no_match shown never_called
	expect_exact calls
}

# expect_samples CPU EVENT PER_ROUND: to within a tenth. For 0, just some in the loop.
expect_samples() {
	local rounds=$((20000 * SCALE)) count wanted

	wanted=$(($3 * rounds / 1010))
	expect_status 0 taskset -c "$1" "${RECORD[@]}" -e "$2" -c 1009 -- events $rounds
	count=$(dstrace show --format json | grep -c '"function":"do_rounds"') || true
	((count && (!wanted || 10 * (count > wanted ? count - wanted : wanted - count) <= wanted))) ||
		fail "$count samples of $2 on CPU $1, not $wanted"
}

# The first and the last CPU of a hybrid are of different kinds. Loads are a random few on many CPUs.
test_events_count_what_they_are_named() {
	local cpu event before
	local -A per_round=([instructions]=17 [branches]=1 [loads]=0 [stores]=1)

	before=$(<$RATE)
	for event in $(dstrace info --format json | grep -Eo '"[a-z]+": "r[0-9a-f]{4}"' | cut -d '"' -f 2); do
		for cpu in 0 $(($(nproc) - 1)); do
			expect_samples "$cpu" "$event" "${per_round[$event]}"
		done
	done
	[[ -e dstrace.data ]] || fail "there is no event"
	(($(<$RATE) == before)) || fail "perf has lowered its sample rate from $before to $(<$RATE)"
}

run_tests "$@"
