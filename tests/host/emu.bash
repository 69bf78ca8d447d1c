# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the emulated backend share, on the host and in the guest.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# emulate STATUS [OPTION...] -- COMMAND...: records it, and leaves the text in ./shown.
emulate() {
	expect_status "$1" dstrace record -b emu "${@:2}"
	dstrace show >shown
}

# paths: from raw lines, a checksum and a count of each thread's branches, whatever its id.
paths() {
	rm -rf by-thread && mkdir by-thread
	awk '$2 != "0x0" { print $2, $3 > "by-thread/" $1 }'
	for file in by-thread/*; do
		echo "$(cksum <"$file") $(wc -l <"$file")"
	done | sort
}

# recorded_paths OPTION... -- COMMAND...
recorded_paths() {
	dstrace record "$@" >out 2>err || (($? > 128)) || fail "$(cat err)"
	dstrace show --format raw | paths
}

stepped_paths() {
	"$PROGRAMS/singlestep" -o stepped -- "$@" || (($? > 128))
	paths <stepped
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
