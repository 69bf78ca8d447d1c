# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Comparing a run under the translator with a native one.

# shellcheck source=tests/host/emu.bash
. "$(dirname "${BASH_SOURCE[0]}")/emu.bash"

DSTRACE=$ROOT/build/bin/dstrace

# expect_native_output [WRAPPER...] -- COMMAND...: the same output and status.
expect_native_output() {
	local wrapper=() status=0

	while [[ $1 != -- ]]; do
		wrapper+=("$1")
		shift
	done
	"${wrapper[@]}" env "${@:2}" >native 2>native.err || status=$?
	expect_status $status "${wrapper[@]}" "$DSTRACE" record -b emu --last 50 "$@"
	expect_same_file out native
}

# expect_as_native [WRAPPER...] -- COMMAND...: likewise, and with no gap.
expect_as_native() {
	expect_native_output "$@"
	expect_no_match err 'untraced|privilege|gap'
}

# Sets $user to a wrapper that takes privilege away, and $DSTRACE to a copy that it can run.
# shellcheck disable=SC2034 # for the test files
become_ordinary() {
	install -Dt 'a, b/bin' "$DSTRACE"
	install -Dt 'a, b/lib' "$ROOT/build/lib/dstrace-emu.so"
	chmod -R a+rwX .
	DSTRACE="$PWD/a, b/bin/dstrace"
	user=(env)
	((EUID)) || user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
}
