# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The tests that NetBurst and the Pentium M share. Linux has no BTS driver for them, so
# poke-bts is one. A test file defines its own in_guest, and sets:
#
#   BITS             of the kernel, and so of a DS field
#   CIRCULAR, LINEAR DEBUGCTL with TR and BTS, and with BTINT too
#
# shellcheck source=tests/vm/boot.bash
. "$(dirname "${BASH_SOURCE[0]}")/boot.bash"

GUEST_FUNCTIONS+=(trace ds_area_of_cpu_1 probe_debug_store)

# trace NAME DEBUGCTL PROGRAM [SLOTS [THRESHOLD]]
trace() {
	local slots=${4-200000}

	poke-bts "$2" $((BITS / 8)) "$slots" "${5-$((slots + 1))}" "$(command -v "$3")" \
		"$(<"$3.entry")" >"$1"
}

ds_area_of_cpu_1() {
	dd if=/dev/cpu/1/msr iflag=skip_bytes skip=$((0x600)) bs=8 count=1 status=none | od -An -t x4
}

probe_debug_store() {
	local program

	# shellcheck source=/dev/null
	. ./settings
	load_msr
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	grep -m 1 '^flags' /proc/cpuinfo >flags
	grep -E ' (asm_exc_(int3|page_fault)|entry_(SYSCALL_64|INT80_32|SYSENTER_32))$' \
		/proc/kallsyms >symbols
	poke-cpu rdmsr 0x1a0 >misc-enable

	for program in calls corners signals; do
		trace $program "$LINEAR" $program
	done
	trace linear "$LINEAR" calls 7
	trace circular "$CIRCULAR" calls 7
	dstrace-vm-stats >quiet
	trace interrupted "$LINEAR" calls 200000 5000
	dstrace-vm-stats >sound

	printf '\0\20\0\0\0\0\0\0' |
		dd of=/dev/cpu/1/msr oflag=seek_bytes seek=$((0x600)) status=none
	ds_area_of_cpu_1 >area
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	ds_area_of_cpu_1 >>area

	poke-cpu rdmsr 0x345
	poke-cpu wrmsr 0x38f 0
	poke-cpu wrmsr 0x390 0
}

# boot_old_cpu MODEL
boot_old_cpu() {
	local program series=6.1

	if ((BITS == 32)); then
		WORKLOADS=$ROOT/build/i386/tests KERNEL_ADDRESS='0x[c-f].{7}' series=6.1-686
		BARE_ADDRESS='0x80[45].{4}'
	else
		WORKLOADS=$PROGRAMS KERNEL_ADDRESS='0xffff.{12}' BARE_ADDRESS='0x4.{5}'
	fi
	for program in calls corners signals; do
		nm "$WORKLOADS/$program" | awk '$3 == "run" { print "0x" $1 }' >"$GUEST/$program.entry"
	done
	echo "BITS=$BITS CIRCULAR=$CIRCULAR LINEAR=$LINEAR" >"$GUEST/settings"
	boot $series --cpu "$1"
}

# expect_single_stepping PROGRAM [TRACE]: less the call of run() and its return.
expect_single_stepping() {
	"$PROGRAMS/singlestep" -o steps "$WORKLOADS/$1"
	sed '1d; $d' steps | cut -d ' ' -f 2- >wanted
	grep -E "^$BARE_ADDRESS $BARE_ADDRESS$" "$GUEST/${2-$1}" >recorded
	expect_same_file recorded wanted
}

address_of() {
	awk -v name="$1" '$3 == name { print $1 }' "$GUEST/symbols"
}

# expect_entry MNEMONIC_REGEX HANDLER: a record leads from that instruction to that handler.
expect_entry() {
	local from

	from=$(objdump -d --no-show-raw-insn "$WORKLOADS/signals" |
		awk -F '[: \t]+' "/$1/ { print \$2 }" | paste -sd '|')
	expect_match "$GUEST/signals" "^0x($from) 0x$(address_of "$2")$"
}

test_traces_equal_single_stepping() {
	expect_that sound '.violations == 0'
	expect_single_stepping calls
	expect_single_stepping corners
	expect_single_stepping signals
}

test_kernel_entries_and_exits() {
	if ((BITS == 32)); then
		expect_entry 'int +.0x80' entry_INT80_32
		expect_match "$GUEST/signals" "^0xb.{7} 0x$(address_of entry_SYSENTER_32)$"
	else
		expect_entry syscall entry_SYSCALL_64
	fi
	expect_entry int3 asm_exc_int3
	expect_entry 'call +\*' asm_exc_page_fault
	expect_match "$GUEST/signals" "^$KERNEL_ADDRESS $KERNEL_ADDRESS$"
	expect_match "$GUEST/signals" "^$KERNEL_ADDRESS $BARE_ADDRESS$"
}

# Both files have the index and seven slots. Interrupts change where the wrapped index ends up,
# but not the first and last branch: those are next to a WRMSR, with interrupts off.
test_btint_stops_the_wrap() {
	local index

	expect_equal "$(wc -l <"$GUEST/linear") $(wc -l <"$GUEST/circular")" '8 8'
	expect_match "$GUEST/linear" '^index 7$'
	expect_equal "$(sed -n 2p "$GUEST/linear")" "$(sed -n 2p "$GUEST/calls")"
	index=$(sed -n 's/^index //p' "$GUEST/circular")
	expect_equal "$(sed -n "$((index + 1))p" "$GUEST/circular")" "$(tail -n 1 "$GUEST/calls")"
}

# No driver claims it.
test_threshold_raises_one_nmi() {
	expect_that quiet '.pmis == 0'
	expect_that sound '.pmis == 1 and .bts_pmis == 1 and .pmi_records >= 5000'
	expect_equal "$(grep -c 'NMI received for unknown reason' "$GUEST/console")" 1
	expect_no_match "$GUEST/console" 'WARNING: CPU|BUG: |unchecked MSR'
	expect_single_stepping calls interrupted
}

test_init_clears_the_ds_area() {
	expect_equal "$(xargs <"$GUEST/area")" '00001000 00000000 00000000 00000000'
}

test_architectural_pmu_is_absent() {
	expect_boot_status 125
	expect_no_match "$GUEST/flags" ' (arch_perfmon|pdcm) '
	expect_violation 'read .*\(0x345\), which this CPU lacks'
	expect_violation 'write .*\(0x38f\): this CPU lacks'
	expect_violation 'write .*\(0x390\): this CPU lacks'
}
