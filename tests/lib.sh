# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by every shell test, on the host and in the guest. A test file defines
# functions named test_*, then calls run_tests, which prints TAP. Each function
# runs under "set -e" in an empty folder of its own.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the test files
PROGRAMS=$ROOT/build/tests SHARED=$ROOT/../shared
PATH=$ROOT/build/bin:$PATH:/usr/sbin:/sbin
export LC_ALL=C.UTF-8
SKIPPED=77
# A login shell may name the distribution's server.
unset "${!DEBUGINFOD_@}"

# Keeps what tests record out of the user's own cache of files.
OWN_CACHE=${TMPDIR:-/tmp}/dstrace-test-files.$$.$RANDOM
[[ ${DSTRACE_CACHE-} == off ]] || export DSTRACE_CACHE=$OWN_CACHE

# Composed recordings name process 10. perf would look for their files in the mount namespace of
# the real one, which is not ours in a chroot under "unshare -m".
if [[ -e /proc/10/ns/mnt && ! /proc/10/ns/mnt -ef /proc/self/ns/mnt ]]; then
	perf() {
		unshare --pid --fork --mount-proc --propagation unchanged perf "$@"
	}
fi

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	printf '%s\n' "$*"
	exit $SKIPPED
}

# needs PROGRAM...: for those that scripts/packages calls optional.
needs() {
	local program

	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

can_emulate() {
	[[ $HOSTTYPE == x86_64 ]]
}

needs_emulation() {
	can_emulate || skip "-b emu needs a 64-bit dstrace"
}

# expect_status STATUS COMMAND...: leaves the command's output in ./out and ./err.
expect_status() {
	local wanted=$1 status=0

	shift
	"$@" >out 2>err || status=$?
	[[ $status == "$wanted" ]] || fail "'$*' exited with $status, not $wanted: $(tail -n 20 err)"
}

# expect_match FILE EXTENDED_REGEX
expect_match() {
	grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/: $(tail -n 40 "$1")"
}

expect_no_match() {
	[[ -r $1 ]] || fail "cannot read $1"
	! grep -Eq -- "$2" "$1" || fail "$1 has /$2/: $(grep -E -m 5 -- "$2" "$1")"
}

# expect_equal ACTUAL WANTED
expect_equal() {
	[[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# expect_same_file ACTUAL WANTED: two empty files would prove nothing, and fail.
expect_same_file() {
	[[ -s $2 ]] || fail "$2 is empty"
	cmp -s "$1" "$2" || fail "$1 differs from $2: $(diff "$1" "$2" | head -n 20)"
}

# run_tests [NAME...]: the named tests, or all of them. EACH_TEST is a command to run before each.
run_tests() {
	local names=("$@") name began folder log number=0 failed=0

	((${#names[@]})) || mapfile -t names < <(compgen -A function test_ | cut -c6-)
	echo "1..${#names[@]}"
	for name in "${names[@]}"; do
		folder=$(mktemp -d) began=$SECONDS
		log=$folder.log
		(
			set -eEo pipefail
			trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
			cd "$folder"
			${EACH_TEST-}
			"test_$name"
		) >"$log" 2>&1
		case $? in
		0) echo "ok $((++number)) $name" ;;
		"$SKIPPED") echo "ok $((++number)) $name # SKIP $(tail -n 1 "$log")" ;;
		*)
			sed 's/^/# /' "$log"
			echo "not ok $((++number)) $name"
			failed=1
			;;
		esac
		((SECONDS - began < 10)) || echo "# $name took $((SECONDS - began)) s"
		rm -rf "$folder" "$log"
	done
	rm -rf "$OWN_CACHE"
	return $failed
}
