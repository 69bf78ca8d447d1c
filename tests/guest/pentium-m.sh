#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A 32-bit kernel, on a CPU that has no ring filter.
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_kernel_is_filtered_in_software() {
	local before

	before=$(cpu_count bts_records)
	expect_exact signals
	expect_no_match raw '0x([c-f].{7}|ffff.{12})( |$)'
	(($(cpu_count bts_records) - before > 2 * $(wc -l <raw))) || fail "the hardware has filtered"
}

test_kernel_has_names_and_stops() {
	expect_status 0 "${RECORD[@]}" --kernel --stop-on do_exit -- onebranch
	dstrace show >shown
	expect_match shown '-> entry_INT80_32 '
	expect_match shown '-> v9fs_[a-z_]+ +\[9p\]'
	dstrace show --last 1 >last
	expect_match last '-> do_exit '
}

test_buffer_beyond_the_address_space_names_the_boot_option() {
	expect_refusal 125 'no [0-9]+ KiB to spare.*vmalloc=' "${RECORD[@]}" --buffer 160M -- onebranch
}

run_tests "$@"
