#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The stress test, while the machine suspends to RAM again and again. 9p does not survive that, so
# all runs from memory, reports to the console, and ends the guest itself.

# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

SUSPENDS=4

in_guest() {
	local programs=${PATH%%:*}

	mkdir /run/kselftest
	cp "$programs/kselftest/stress" /run/kselftest
	cp "$programs"/{onebranch,ledger} "$DSTRACE_MODULE" "$(command -v busybox)" /run
	cd /run || exit
	echo 0 >/sys/power/sync_on_suspend
	# shellcheck disable=SC2016 # for busybox to expand
	PATH=/run exec ./busybox sh -c '
		report() { echo "<2>suspend test: $*" >/dev/kmsg; }
		insmod dstrace.ko
		{ seed=0; until [ -e calm ]; do
			report "$(kselftest/stress $((seed += 1)) 100 2>&1 && echo passed || echo FAILED)"
		done; } &
		for _ in $(seq "$0"); do
			sleep 2
			echo 0 >/sys/class/rtc/rtc0/wakealarm
			echo +3 >/sys/class/rtc/rtc0/wakealarm
			echo mem >/sys/power/state && report woke
		done
		touch calm
		wait
		report "$(./ledger 1 6 2>&1 && echo balanced || echo FAILED)"
		rmmod dstrace && report unloaded
		echo b >/proc/sysrq-trigger' "$(<"$OLDPWD/suspends")"
}

test_every_suspend_succeeds() {
	expect_equal "$(grep -c 'Waking up from system sleep state S3' "$GUEST/console")" $SUSPENDS
	expect_equal "$(grep -c 'suspend test: woke' "$GUEST/console")" $SUSPENDS
}

test_stress_passes_and_the_module_unloads() {
	expect_match "$GUEST/console" 'passed$'
	expect_match "$GUEST/console" 'balanced$'
	expect_no_match "$GUEST/console" FAILED
	expect_match "$GUEST/console" 'suspend test: unloaded'
}

test_only_the_status_is_missing() {
	expect_equal "$(grep '^dstrace-vm: ' "$GUEST/stderr" | cut -d . -f 1)" \
		"dstrace-vm: the guest stopped without the command's status"
}

echo $SUSPENDS >"$GUEST/suspends"
boot 6.1 --cpu icelake --allow-suspend
run_tests "$@"
