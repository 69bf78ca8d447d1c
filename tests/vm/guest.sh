#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# What a command finds in the default guest, here with the NMI watchdog on.
# shellcheck source=tests/vm/pebs.bash
. "$(dirname "$0")/pebs.bash"

in_guest() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	cat noise
	head -c 1000 noise >&2
	exec 2>errors

	ls /sys/bus/event_source/devices >pmus
	cat /sys/devices/system/cpu/vulnerabilities/meltdown >meltdown
	cat /sys/devices/system/clocksource/clocksource0/current_clocksource >clocksource
	touch "$KERNEL/intruder" 2>read-only
	cp /usr/bin/id "$TMPDIR" && chmod u+s "$TMPDIR/id"
	"${nobody[@]}" sh -c "touch $TMPDIR/mine && $TMPDIR/id -u" >setuid
	echo 0 >/sys/devices/system/cpu/cpu1/online && nproc >hotplug
	echo 1 >/sys/devices/system/cpu/cpu1/online && nproc >>hotplug

	for program in wideswap wideswap32; do
		$program
		echo $?
	done >wrong-flags

	perf stat -x ' ' -o counts -e instructions:u,cycles:u,branches:u loops 1000000
	record cycles -e cycles:u -c 100000 loops 1000000
	sample instructions instructions:upp
	sample loads cpu/mem-loads,ldlat=4/upp

	load_msr
	poke-cpu bts 0x2c0 1000 >roomy
	poke-cpu bts 0x2c0 1 >one-slot
	poke-cpu bts 0x2c0 7 >circular
	poke-cpu bts 0x3c0 7 >linear
	poke-cpu bts 0x6c0 7 >both-off

	setsid sleep 1000 &
	exit 42
}

test_status_and_output_pass_through() {
	expect_boot_status 42
	expect_same_file "$GUEST/stdout" "$GUEST/noise"
	head -c 1000 "$GUEST/noise" | cmp - "$GUEST/stderr"
	expect_output errors ''
}

test_pti_is_on_and_takes_intel_bts_away() {
	expect_output meltdown 'Mitigation: PTI'
	expect_match "$GUEST/pmus" '^cpu$'
	expect_no_match "$GUEST/pmus" intel_bts
}

test_environment() {
	expect_output clocksource tsc
	expect_match "$GUEST/read-only" 'Read-only file system'
	expect_output setuid 0
	expect_output hotplug $'1\n2'
}

test_wide_swaps_keep_the_flags() {
	expect_output wrong-flags $'0\n0'
}

test_console_has_the_whole_log() {
	expect_match "$GUEST/console" 'Performance Events: .*Haswell'
	expect_match "$GUEST/console" 'NMI watchdog: Enabled'
}

# A million branches of "loops" are 1.5 million branch instructions among 4.5 million.
test_counters_count() {
	expect_match "$GUEST/counts" '^4[45][0-9]{5}  instructions:u'
	expect_match "$GUEST/counts" '^4[45][0-9]{5}  cycles:u'
	expect_match "$GUEST/counts" '^1500[0-9]{3}  branches:u'
}

test_counters_overflow_into_samples() {
	perf script -f -i "$GUEST/cycles.data" -F ip | wc -l >samples
	expect_match samples '^4[3-5]$'
}

test_pebs_format_2() {
	expect_instructions instructions exact
	expect_loads loads load_warm load_cold
}

test_buffer_wraps_unless_it_interrupts() {
	expect_match "$GUEST/roomy" '^used=(1..) index=\1 entries=0 exits=[1-9] guard=intact'
	expect_match "$GUEST/one-slot" '^used=1 index=1 .* guard=intact'
	expect_match "$GUEST/circular" '^used=7 index=[1-7] .* guard=intact'
	expect_match "$GUEST/linear" '^used=7 index=7 .* guard=intact'
	expect_match "$GUEST/both-off" '^used=0 index=0 '
	expect_that stats '.bts_dropped > 90'
}

head -c 5000000 /dev/urandom >"$GUEST/noise"
boot 6.12 --append nmi_watchdog=1
run_tests "$@"
