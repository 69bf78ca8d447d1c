#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Moments under the emulated backend, and in files.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
BACKEND=emu EACH_TEST=needs_emulation
# shellcheck source=tests/moments.bash
. "$ROOT/tests/moments.bash"

run_tests "$@"
