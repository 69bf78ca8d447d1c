#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Hardware that is absent or faulty. Each case needs a boot that has the defect.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# expect_unusable STATE REASON_REGEX
expect_unusable() {
	local status

	# It fails if nothing is left to trace with.
	dstrace info --format json >facts || true
	status=$(jq 'if any(.backends[]; .available) then 0 else 1 end' facts)
	[[ $HOSTTYPE == x86_64 ]] || expect_equal "$status" 1
	! can_emulate || expect_equal "$status" 0
	expect_status "$status" dstrace info
	expect_match out "^${BACKEND^^}: +$1: .*$2"
	expect_status "$status" dstrace info --format json
	expect_equal "$(jq ".backends.$BACKEND.available" out)" false
	dmesg >log
	expect_match log "dstrace: .*${BACKEND^^}.*$2"
	expect_refusal 125 "$2" "${RUN[@]}" -- touch ran
	expect_refusal 1 "$2" "${RECORD[@]}" -C 0
	[[ ! -e ran && ! -e dstrace.data ]]
	expect_status 1 dstrace selftest
}

test_no_debug_store() {
	expect_unusable unavailable 'virtual machine'
	expect_no_match out '^not ok'
	rmmod dstrace
	expect_refusal 125 'not loaded, and would find no tracing hardware' "${RUN[@]}" -- true
}

test_firmware_off() {
	expect_unusable unavailable 'disabled by.* firmware'
}

test_dead() {
	expect_unusable disabled 'ds_selftest failed'
	expect_match out "^not ok .* ${BACKEND}_"
}

test_nowrap() {
	expect_unusable disabled "ds_selftest failed in ${BACKEND}_wrap_hardware"
	expect_match out "^not ok .*${BACKEND}_wrap_hardware"
}

expect_honest_recordings() {
	local buffer

	for buffer in 8k 64k 4M; do
		expect_status 0 "${RECORD[@]}" --buffer $buffer --drain-period off -- stages </dev/zero
		expect_steps_or_gaps stages
		cat raw err >>all
	done
	expect_status 0 "${RECORD[@]}" --buffer 8k -- migrate
	expect_steps_or_gaps migrate
}

test_late_pmi() {
	expect_honest_recordings
}

test_lost_pmi() {
	expect_honest_recordings
	expect_match all ' gap overflow '
	expect_match all '^dstrace: the trace has [0-9]+ gap'
}

# The ring of 16 KiB goes round several times between two drains.
# Returns from interrupts count towards --last, and differ from run to run.
test_lap_of_lost_pmis() {
	expect_status 0 dstrace record -b pt --buffer 4M -- migrate 1 400000
	dstrace show --format raw --last 5000 | by-thread | tail -n 4000 >wanted
	load_auditor
	expect_status 0 dstrace record -b pt --last 5000 --buffer 16k --drain-period off -- migrate 1 400000
	wait_for grep -q '^pt traces 1' "$BOOKS"
	cp "$BOOKS" books
	rmmod auditor
	expect_match books '^pt traces 1 exact 1 with gaps 0 kept [0-9]{6}'
	dstrace show --format raw --last 5000 | by-thread | tail -n 4000 >last
	expect_same_file last wanted
}

# A VM exit turns BTS off until KVM writes IA32_DEBUGCTL back.
test_guest_is_a_gap_in_a_kernel_trace() {
	(cd "$ROOT" && insmod "${EXTRA:-${DSTRACE_MODULE%/*}/extra}/tests/modules/vmm.ko")
	trap 'rmmod vmm' EXIT
	expect_status 0 dstrace record -b bts --kernel --stop-on after_exit --last 20000 -- hypervisor
	dstrace show --last 20000 | grep -B 1 -A 1 'gap (busy)' >around
	expect_equal "$(grep -Eo 'enter_and_exit|gap|restore_debugctl' around | xargs)" \
		'enter_and_exit gap restore_debugctl'
}

run_tests "$@"
