#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The stock kernel's BTS driver records on the virtual CPU what single-stepping sees.
# shellcheck source=tests/vm/boot.bash
. "$(dirname "$0")/boot.bash"

in_guest() {
	local program

	for program in calls corners signals migrate wildjump corners32 signals32; do
		record $program -e intel_bts//u $program
	done 2>deaths

	program=$(command -v sysenter32)
	env -i setarch -R "$(command -v singlestep)" -o sysenter32.steps "$program"
	record sysenter32 -e intel_bts//u env -i setarch -R "$program"

	record kernel -e intel_bts// -m ,16M signals 1
	grep -E ' (asm_exc_(int3|page_fault)|entry_SYSCALL_64)$' /proc/kallsyms >symbols

	dstrace-vm-stats >before
	record long -e intel_bts//u -m ,32M loops 1000000
	dstrace-vm-stats >after
	jq -s '.[0] as $before | .[1] | with_entries(.value -= $before[.key])' before after >long
}

expect_single_stepping() {
	"$PROGRAMS/singlestep" -o steps "$PROGRAMS/$1" || (($? == ${2-0}))
	cut -d ' ' -f 2- steps >wanted
	user_records "$1" >recorded
	expect_same_file recorded wanted
}

test_no_complaint() {
	expect_boot_status 0
	expect_that stats '.violations == 0 and .msr_writes > 0'
}

test_calls_and_switch_tables() {
	expect_single_stepping calls
}

test_awkward_instructions() {
	expect_single_stepping corners
}

test_signals_and_faults() {
	expect_single_stepping signals
}

test_migrations() {
	expect_single_stepping migrate
}

test_branch_to_unmapped_address() {
	expect_single_stepping wildjump 139
	expect_match recorded ' 0xdead0000$'
}

test_32_bit_code() {
	expect_single_stepping corners32
	expect_single_stepping signals32
}

test_sysenter() {
	cut -d ' ' -f 2- "$GUEST/sysenter32.steps" >wanted
	user_records sysenter32 | tail -n "$(wc -l <wanted)" >recorded
	expect_same_file recorded wanted
}

test_user_trace_has_exits_from_the_kernel_but_no_entries() {
	records signals >all
	expect_match all '^0xffff.{12} 0x.{6}$'
	expect_no_match all ' 0xffff.{12}$'
}

# expect_entry MNEMONIC_REGEX HANDLER: a record leads from that instruction to that handler.
expect_entry() {
	local from to

	from=$(objdump -d --no-show-raw-insn "$PROGRAMS/signals" |
		awk -F '[: \t]+' "/$1/ { print \$2 }" | paste -sd '|')
	to=$(awk -v name="$2" '$3 == name { print $1 }' "$GUEST/symbols")
	expect_match all "^0x($from) 0x$to$"
}

test_kernel_trace_has_calls_traps_and_faults() {
	records kernel >all
	expect_entry syscall entry_SYSCALL_64
	expect_entry int3 asm_exc_int3
	expect_entry 'call +\*' asm_exc_page_fault
	expect_match all '^0xffff.{12} 0xffff.{12}$'
}

test_threshold_interrupts() {
	expect_that long '.bts_records > 990000 and .bts_dropped == 0'
	expect_that long '.bts_pmis >= 2 and .pmis == .bts_pmis and .pmi_records > 0'
	expect_that long '.pmi_instructions / .bts_pmis | . > 100 and . < 100000'
}

boot 6.1 --append nopti
run_tests "$@"
