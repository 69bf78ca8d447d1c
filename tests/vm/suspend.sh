#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The stress test and its auditor, while the machine suspends to RAM again and again. 9p does not
# survive that, so all runs from memory, reports to the console, and ends the guest itself.
# SERIES, SEED, SUSPENDS and TIMEOUT set the run. IMAGE is a kernel with dstrace built in, to boot
# instead, and EXTRA has its test modules. FREEZE_MS replaces the 20 s that Linux gives tasks to freeze.

# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

: "${SERIES:=6.1}" "${SEED:=1}" "${SUSPENDS:=4}" "${TIMEOUT:=850}" "${EXTRA:=build/kmod/$SERIES/extra}"

in_guest() {
	local programs=${PATH%%:*}

	mkdir /run/kselftest
	cp "$programs"/kselftest/{stress,sleep} /run/kselftest
	cp "$programs/onebranch" ${DSTRACE_MODULE:+"$DSTRACE_MODULE"} auditor.ko settings \
		"$(command -v busybox)" /run
	cd /run || exit
	echo 0 >/sys/power/sync_on_suspend
	# shellcheck disable=SC2016 # for busybox to expand
	PATH=/run exec ./busybox sh -c '
		echo on >/proc/sys/kernel/printk_devkmsg
		report() { echo "<2>suspend test: $*" >/dev/kmsg; }
		read -r seed suspends freeze_ms <settings
		[ -z "$freeze_ms" ] || echo "$freeze_ms" >/sys/power/pm_freeze_timeout
		[ ! -e dstrace.ko ] || insmod dstrace.ko
		insmod auditor.ko
		kselftest/sleep 2>&1 | while read -r line; do report "$line"; done
		{ until [ -e calm ]; do
			report "$(kselftest/stress $((seed += 1)) 100 2>&1 && echo passed || echo FAILED)"
		done; } &
		for count in $(seq "$suspends"); do
			sleep 2
			echo $((count % 4 != 0)) >/sys/devices/system/cpu/cpu1/online
			for try in 1 2 3; do
				echo mem 2>/dev/null >/sys/power/state && report woke && break
			done
			echo 1 >/sys/devices/system/cpu/cpu1/online
		done
		touch calm
		wait
		report audited $(cat /sys/module/auditor/parameters/totals)
		rmmod auditor && { [ ! -e dstrace.ko ] || rmmod dstrace; } && report unloaded
		leaks=/sys/kernel/debug/kmemleak
		[ ! -e $leaks ] || { echo scan >$leaks && echo scan >$leaks && ! grep . $leaks; } ||
			report "FAILED: $(head -c 800 $leaks)"
		echo b >/proc/sysrq-trigger'
}

# Prints the log of each suspend that failed, but for one race that Linux has without us: the
# freezer gives up if an exec is waiting for the end of a thread that is already frozen.
failed_suspends() {
	awk '
		/PM: suspend entry/ { text = ""; slept = refusing = in_exec = 0 }
		{ text = text $0 "\n" }
		/Waking up from system sleep state S3/ { slept = 1 }
		/task:.* state:/ { refusing++ }
		/^[^?]* begin_new_exec\+/ { in_exec++ }
		/PM: suspend exit/ && !slept && (!refusing || refusing != in_exec) { printf "%s", text }
	' "$GUEST/console"
}

test_every_suspend_succeeds() {
	expect_equal "$(failed_suspends)" ''
	expect_equal "$(grep -c 'Waking up from system sleep state S3' "$GUEST/console")" $((SUSPENDS + 2))
	expect_equal "$(grep -c 'suspend test: woke' "$GUEST/console")" "$SUSPENDS"
}

test_tracers_of_cpus_go_on() {
	grep 'suspend test: ' "$GUEST/console" >said
	expect_match said 'PASSED: 2 / 2 tests'
}

test_stress_passes_and_the_module_unloads() {
	expect_match "$GUEST/console" 'passed$'
	expect_match "$GUEST/console" 'audited bts traces [1-9].* pt traces [1-9].* pebs traces [1-9]'
	expect_no_match "$GUEST/console" FAILED
	expect_match "$GUEST/console" 'suspend test: unloaded'
}

# A warning of the kernel's or of the auditor's, or a violation, would be another complaint.
test_only_the_status_is_missing() {
	[[ $(grep '^dstrace-vm: ' "$GUEST/stderr" | cut -d . -f 1) == \
		"dstrace-vm: the guest stopped without the command's status" ]] ||
		fail "$(<"$GUEST/stderr")"
}

echo $((SEED * 10000)) "$SUSPENDS" "${FREEZE_MS-}" >"$GUEST/settings"
(cd "$ROOT" && cp "$EXTRA/tests/modules/auditor.ko" "$GUEST")
# An oops would otherwise end the guest without a word while its console sleeps.
boot "$SERIES" --cpu icelake --allow-suspend --append no_console_suspend --timeout "$TIMEOUT" \
	${IMAGE:+--image "$ROOT/$IMAGE"}
grep -o 'audited .*' "$GUEST/console" | sed 's/^/# /'
run_tests "$@"
