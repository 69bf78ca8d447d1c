#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf's folders, trace inside samples, samples beside a trace, and the traces of other CPUs.
# tests/vm/pt.sh compares real recordings with perf script.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# compose_folder STORY [FORM...]
compose_folder() {
	mkdir -p folder
	(cd folder && "$FIXTURES/compose-perf" "$@" >data)
}

# expect_items STATUS FILTER WANTED SHOW_OPTION...: for jq, over each item.
expect_items() {
	expect_status "$1" dstrace show --format json "${@:4}"
	expect_equal "$(jq -r ".items[] | $2" out | paste -sd ,)" "$3"
}

PLACE='"\(.at.address) \(.at.object)"'
SPREAD='0x1002 [anonymous],0x1003 [anonymous],0x1005 [other]'

test_threads_are_merged_by_time() {
	for form in '' zstd zstd2; do
		compose_folder spread threads $form
		expect_items 0 "$PLACE" "$SPREAD" -i folder
	done
	expect_items 0 "$PLACE" "$SPREAD" -i folder/data
	expect_items 0 "$PLACE" "$SPREAD" -i - <folder/data
	dstrace archive -i folder -o data
	rm -r folder
	expect_items 0 "$PLACE" "$SPREAD" -i data
}

test_parts_of_a_folder_of_threads() {
	compose_folder spread threads
	expect_status 1 dstrace show -i folder/data.1
	expect_match err 'only a part .* Name its folder'
	expect_status 1 dstrace show -i <(cat folder/data)
	expect_match err 'only the head .* Name the folder'

	truncate -s -8 folder/data.0
	expect_items 1 .at.address 0x1002,0x1003 -i folder
	expect_match err 'data.0 of folder is damaged'
	compose_folder spread threads
	rm folder/data.1
	expect_items 1 .at.address 0x1003,0x1005 -i folder
	expect_match err 'cannot read data.1 of folder: No such file'
}

TARGET='select(.from.address != "0x0") | .reason // "\(.to.function) \(.to.address[-1:])"'
KERNEL='first 3,second 0,second 3,first 5,second 0,second 3'

test_kernel_code_and_its_patches() {
	compose_folder pt_kernel
	expect_items 0 "$TARGET" "$KERNEL" -i folder
	expect_items 0 "$TARGET" "$KERNEL" -i folder/data --decoder libipt
	dstrace archive -i folder -o archive
	rm -r folder
	expect_items 0 "$TARGET" "$KERNEL" -i archive
}

test_damaged_kcore_dir() {
	compose_folder pt_kernel
	: >folder/kcore_dir/kallsyms
	expect_items 1 "$TARGET" "$(sed -E 's/first|second/null/g' <<<"$KERNEL")" -i folder
	expect_match err 'kcore_dir/kallsyms of folder: it is damaged'
	compose_folder pt_kernel
	truncate -s 8192 folder/kcore_dir/kcore
	expect_items 1 "$TARGET" 'first 3,second 0,no-code,first 5,second 0,no-code' -i folder
	expect_match err 'kcore_dir/kcore of folder: it is damaged or cut short'
	rm folder/kcore_dir/kcore
	expect_status 1 dstrace show -i folder
	expect_match err 'kcore_dir/kcore of folder: No such file'
}

# The first two samples overlap. Thread 8's has all that it ran, but nothing shows that it had.
test_pt_in_samples() {
	local starts='select(.reason != "no-code") | "\(.tid) \(.reason // .to.address[-2:])"'
	local wanted='7 0a,7 14,7 1e,7 28,7 unsampled,8 unsampled,8 50,8 5a,8 64,8 unsampled'

	for form in '' 'pipe zstd2'; do
		# shellcheck disable=SC2086 # several words
		"$FIXTURES/compose-perf" pt_in_samples $form >perf.data
		expect_items 0 "$starts" "$wanted,7 82,7 8c,7 96,7 unsampled" -i perf.data
		expect_match err 'also has 4 samples'
	done
	expect_items 0 .at.address 0x14,0x28,0x64,0x96 -i perf.data --samples
}

test_samples_beside_a_trace() {
	for form in '' pipe; do
		"$FIXTURES/compose-perf" beside $form >perf.data
		expect_items 0 '.to.address // empty' 0x2,0x3,0x4,0x5,0x6,0x7,0x8,0x9 -i perf.data
		expect_match err 'also has 2 samples; read them with --samples'
		expect_items 0 .at.address 0x100,0x200 -i <(cat perf.data) --samples
	done
	expect_status 0 dstrace hist -i perf.data --samples
	expect_match out '^2 samples'
	"$FIXTURES/compose-perf" bts >perf.data
	for file in perf.data "$FIXTURES/pt.data"; do
		expect_status 1 dstrace show -i "$file" --samples
		expect_match err 'has a branch trace, with no samples beside it'
	done
}

# perf record -d also has the mappings of data, over which a loader then maps the code.
test_mappings_of_data_leave_code_alone() {
	gcc -nostdlib -static "$FIXTURES/flow.S" -o flow
	"$FIXTURES/compose-perf" pt_with_data <<<"$PWD/flow $(address_of flow function)" >perf.data
	expect_items 0 '.reason // .to.function' function,_start -i perf.data --sysroot /
}

test_traces_of_other_cpus_are_named() {
	for kind in '3 Arm CoreSight' '4 Arm SPE' '6 HiSilicon' '99 unknown kind'; do
		"$FIXTURES/compose-perf" other_trace <<<"${kind%% *} 0" >perf.data
		expect_status 1 dstrace show -i perf.data
		expect_match err "holds .*${kind#* }.* cannot decode"
	done
	"$FIXTURES/compose-perf" other_trace pipe <<<'4 1' >perf.data
	expect_items 0 .at.address 0x100 -i - < <(cat perf.data)
	expect_match err 'also holds an Arm SPE trace, which dstrace cannot decode'
	expect_status 2 dstrace diff perf.data perf.data
	expect_match err 'holds an Arm SPE trace'

	printf '2ELIFREP\0\0\0\0\0\0\0\x10' >s390.data
	expect_status 1 dstrace show -i s390.data
	expect_match err 'big-endian'
	printf '\0\0\0\x46\0\0\0\x10\0\0\0\x05\0\0\0\0' >>s390.data
	expect_status 1 dstrace show -i <(cat s390.data)
	expect_match err 'holds an s390 .* cannot decode'
}

test_pebs_inside_pt_is_named() {
	"$FIXTURES/compose-perf" pebs_in_pt >perf.data
	expect_status 0 dstrace show -i perf.data
	expect_match err 'also holds PEBS records inside Processor Trace'
}

test_a_trace_that_gives_nothing_is_not_called_empty() {
	"$FIXTURES/compose-perf" pt_without_psb >perf.data
	for command in show hist; do
		expect_status 0 dstrace $command -i perf.data
		expect_match err 'its 64 bytes have no PSB'
	done
	printf '%s\n' 'task 10 10 0' 'exec sample' 'gap 1 5' | compose
	expect_status 0 dstrace hist
	expect_match err 'only gaps'
}

run_tests "$@"
