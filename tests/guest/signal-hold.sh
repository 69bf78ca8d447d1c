#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs kselftest/portable, with the module that it is about. Only Linux 6.1 has one built.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_portable_module() {
	rmmod dstrace
	trap 'rmmod dstrace; insmod "$DSTRACE_MODULE"' EXIT
	insmod "${DSTRACE_MODULE%/*}/portable/dstrace.ko"
	"$PROGRAMS/kselftest/portable"
}

run_tests "$@"
