#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A slice of all-suites, with no test that looks at the clock.

# shellcheck source=tests/emu/suites.bash
. "$(dirname "$0")/suites.bash"

test_cpython() {
	cpython test_mmap -i LargeMmapTests
	cpython test_signal -m PosixTests -m RaiseSignalTest -m test_sigwait -m test_pthread_sigmask
}

test_stress_ng() {
	stress sigfpe signest sigq vfork:ops=20 mprotect
}

run_tests "$@"
