#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A lockdown cannot be lifted, so this comes last in its boot.

# shellcheck source=tests/guest/lib.bash
. "$(dirname "$0")/lib.bash"

test_only_user_code_can_be_traced() {
	mount -t securityfs securityfs /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	expect_refusal 125 'locked down' "${RECORD[@]}" --kernel -- true
	expect_refusal 1 'locked down' "${RECORD[@]}" -C 0
	expect_refusal 1 'lock' dstrace selftest
	expect_exact calls
}

run_tests "$@"
