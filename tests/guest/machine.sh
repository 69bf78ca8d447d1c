#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# info and selftest on sound hardware, and the module's coming and going.
HOOKS=unkept
# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

# The row of the table says what to expect.
test_info() {
	expect_status 0 dstrace info
	expect_match out "^DS: +${GENERATION?}"
	expect_match out "^PTI: +${PTI?}$"
	expect_match out "^${BACKEND^^}: +available"
	expect_status 0 dstrace info --format json
	expect_equal "$(jq -c ".backends.$BACKEND | del(.abilities)" out)" \
		'{"available":true,"state":"available","reason":null}'
}

test_selftest() {
	dmesg >log
	expect_match log "dstrace: +ok .*${BACKEND}_wrap_hardware"
	expect_status 0 dstrace selftest
	expect_match out '^KTAP version 1$'
	expect_match out "^ok .*${BACKEND}_wrap_hardware"
	expect_no_match out 'not ok|SKIP'
}

test_hooks_only_while_tracing() {
	local before

	start_paced "${RECORD[@]}" -- stages
	! is_unhooked || fail "no kprobe is listed, so their absence would prove nothing"
	proceed 3
	expect_exit "$started" 0
	wait_for is_unhooked

	before=$(cpu_count msr_writes)
	migrate
	expect_equal "$(cpu_count msr_writes)" "$before"
}

test_unloading() {
	start_paced "${RECORD[@]}" -- stages
	expect_status 1 rmmod dstrace
	expect_match err 'in use'
	proceed 3
	expect_exit "$started" 0
	expect_steps stages

	rmmod dstrace
	trap '[[ -e /dev/dstrace ]] || insmod "$DSTRACE_MODULE"' EXIT
	expect_refusal 125 'module is not loaded.*insmod' "${RUN[@]}" -- true
	expect_refusal 1 'module is not loaded' "${RECORD[@]}" -p $$
	expect_status "$(can_emulate && echo 0 || echo 1)" dstrace info
	expect_match out 'unavailable: the dstrace module is not loaded'
	expect_refusal 1 'module is not loaded' dstrace selftest
	insmod "$DSTRACE_MODULE"
	expect_exact corners
}

run_tests "$@"
