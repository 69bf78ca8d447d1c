#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# One boot of a kernel that has dstrace built in, and no sysfs. IMAGE names another.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

GUEST=$(mktemp -d)
trap 'rm -rf "$GUEST"' EXIT

boot() (
	cd "$GUEST" || exit
	# shellcheck disable=SC2016 # for the guest to expand
	dstrace-vm --cpu skylake --image "${IMAGE:-$ROOT/build/builtin/6.1+small}" --console console -- sh -ec '
		cat /proc/filesystems >filesystems
		cat /proc/modules >modules
		dstrace record -b bts -o bts.data -- "$0"
		dstrace record -b pt -o pt.data -- "$0"' "$PROGRAMS/loops"
)

test_selftest_passes_before_init() {
	sed '/Run \/init as init process/q' "$GUEST/console" >early
	expect_match early 'Run /init'
	expect_match early 'page tables isolation: enabled'
	expect_match early 'ok [0-9]+ bts_wrap_hardware$'
	expect_match early 'bts_wrap_hardware: .* on 2 CPUs'
	expect_match early 'ds_selftest: [1-9][0-9]* passed, 0 failed'
	expect_match early 'ok [0-9]+ pt_wrap_chained$'
	expect_no_match early ' (bts|pt)_.*# SKIP'
}

test_perf_gets_its_intel_bts_event() {
	expect_match "$GUEST/console" 'BTS is the perf event intel_bts'
}

test_there_is_no_sysfs_and_no_module() {
	expect_match "$GUEST/filesystems" proc
	expect_no_match "$GUEST/filesystems" sysfs
	expect_no_match "$GUEST/modules" .
}

test_trace_equals_single_stepping() {
	local backend

	"$PROGRAMS/singlestep" -- "$PROGRAMS/loops" | cut -d ' ' -f 2- >stepped
	for backend in bts pt; do
		dstrace show -i "$GUEST/$backend.data" --format raw | cut -d ' ' -f 2- | grep -v '^0x0 ' >traced
		expect_same_file traced stepped
	done
}

boot || fail "the boot failed"
grep -o 'dstrace: .*' "$GUEST/console" | sed 's/^/# /'
run_tests "$@"
