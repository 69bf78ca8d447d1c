# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the emulated backend share.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# emulate STATUS [OPTION...] -- COMMAND...: records it, and leaves the text in ./shown.
emulate() {
	needs_emulation
	expect_status "$1" dstrace record -b emu "${@:2}"
	dstrace show >shown
}

# expect_thread NAME: some thread ended under that name.
expect_thread() {
	dstrace show --last 1 --format json | jq -r '.threads[].name' >names
	expect_match names "^$1\$"
}

# wait_until COMMAND...
wait_until() {
	for _ in {1..1200}; do
		! "$@" || return 0
		sleep 0.05
	done
	fail "'$*' never held"
}
