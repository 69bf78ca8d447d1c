#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel that has renamed something that we hook, as seen by a module whose names are spoilt.
# For a CPU with every unit, and PTI on.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# load_without NAME...: the last letter of each becomes an X.
load_without() {
	local name edits=()

	for name; do
		edits+=(-e "s/\\x00$name\\x00/\\x00${name%?}X\\x00/g")
	done
	sed "${edits[@]}" "$DSTRACE_MODULE" >spoilt.ko
	rmmod dstrace
	trap 'rmmod dstrace; insmod "$DSTRACE_MODULE"' EXIT
	insmod spoilt.ko
}

# expect_reported NAME PURPOSE_REGEX
expect_reported() {
	expect_match ktap "^# hooks: cannot hook $1, needed for .*$2"
	expect_match text "^Hook: +$1 is missing, and needed for .*$2"
	expect_match <(jq -r '.missing_hooks[] | .name + " " + .needed_for' json) "^$1 .*$2"
}

ask() {
	expect_status 1 dstrace selftest
	mv out ktap
	expect_match ktap '^not ok [0-9]+ hooks$'
	dstrace info >text || true
	dstrace info --format=json >json || true
}

test_none_is_missing() {
	expect_equal "$(dstrace info --format json | jq -c .missing_hooks)" '[]'
	dmesg >log
	expect_match log 'dstrace: ok [0-9]+ hooks$'
}

test_others_go_on_without_a_hook() {
	load_without mm_exit_exec_release exec_mm_release exit_mm_release dequeue_signal \
		intel_pmu_drain_pebs_icl
	ask
	expect_reported mm_exit_exec_releasX 'JIT code'
	expect_reported dequeue_signaX 'stopping or freezing'
	expect_reported intel_pmu_drain_pebs_icX PEBS
	expect_match text '^PEBS: +unavailable: cannot hook intel_pmu_drain_pebs_icX'
	expect_match text '^PT: +available'
	expect_exact stages 0 --buffer 8k </dev/zero
	RECORD=(dstrace record -b pt)
	expect_exact calls
}

test_device_is_refused_without_mappings_and_perf_is_not() {
	load_without perf_event_mmap
	ask
	expect_reported perf_event_mmaX /dev/dstrace
	expect_equal "$(grep -c '^not ok' ktap)" 1
	expect_match text '^BTS: +unavailable: cannot hook perf_event_mmaX'
	expect_refusal 125 'cannot hook perf_event_mmaX' "${RUN[@]}" --kernel -- true
	expect_exact calls
	expect_match err 'because the dstrace module cannot do this here'
	perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -e intel_bts//u \
		-o dstrace.data -- calls
	expect_steps calls
}

run_tests "$@"
