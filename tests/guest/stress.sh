#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# selftest/kselftest/stress.c while the machine is disturbed, and tests/modules/auditor.c checks
# the books of every trace. SEED and LIFETIMES set the run.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

: "${SEED:=1}" "${LIFETIMES:=600}"
ONLINE=/sys/devices/system/cpu/cpu1/online
KMEMLEAK=/sys/kernel/debug/kmemleak

is_module() {
	[[ -e /sys/module/dstrace/refcnt ]]
}

# perf may be refused the hardware, and the CPU may be busy.
disturb() {
	local events=(cycles branches:u instructions:upp intel_bts//u intel_pt//u)

	RANDOM=$SEED
	until [[ -e calm ]]; do
		case $((RANDOM % 3)) in
		0) echo 0 >$ONLINE && echo 1 >$ONLINE ;;
		1) perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -c 20011 \
			-e "${events[RANDOM % ${#events[@]}]}" -- migrate >/dev/null 2>&1 || true ;;
		2) ! is_module || ! rmmod dstrace 2>/dev/null || fail "the module left while in use" ;;
		esac
		read -rt 3 -u "$silence" || true
	done
}

is_unused() {
	[[ $(</sys/module/dstrace/refcnt) == 0 ]]
}

# An object counts as lost once two scans have missed it.
expect_no_leak() {
	echo scan >$KMEMLEAK
	echo scan >$KMEMLEAK
	expect_no_match $KMEMLEAK .
}

# Followers are audited too, so there are more traces than the stress test has made itself.
is_all_audited() {
	local unit traces

	while read -r unit _ traces _; do
		[[ $(<totals) =~ \ $unit\ ([0-9]+) ]] && ((traces >= BASH_REMATCH[1])) || return 1
	done <$BOOKS
}

test_lifetimes() {
	local device status=0

	load_auditor
	exec {device}</dev/dstrace
	start disturb
	"$PROGRAMS/kselftest/stress" "$SEED" "$LIFETIMES" >totals || status=$?
	: >calm
	wait "$started"
	exec {device}<&-
	sed "s/^/# seed $SEED: /" totals $BOOKS >&"$report"
	expect_equal $status 0
	expect_match totals ' bts [1-9].* audits [1-9]'
	expect_match $BOOKS '^bts .* kept [1-9].* lost [1-9]'
	wait_for is_all_audited
	rmmod auditor

	if is_module; then
		wait_for is_unused
		rmmod dstrace
		insmod "$DSTRACE_MODULE"
	fi
	expect_no_match /sys/kernel/debug/kprobes/list .
	expect_no_match /sys/kernel/debug/tracing/enabled_functions .
	[[ ! -e $KMEMLEAK ]] || expect_no_leak
}

exec {report}>&1
run_tests "$@"
