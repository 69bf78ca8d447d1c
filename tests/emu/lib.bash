# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the translator share. Each judges it by a native run of the same command.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# shellcheck disable=SC2034 # for the test files
SOURCES=$ROOT/tests/emu BUILT=$PROGRAMS/emu
RECORD=(dstrace record -b emu)
# Only so that a hang is a failure.
BOUNDED=(timeout --foreground --signal KILL 600)

# The gaps of ./dstrace.data as "COUNT REASON". They are all that a filter for no function leaves.
list_gaps() {
	local gaps

	gaps=$(dstrace hist --by addr --top 1 --format json | jq .gaps)
	[[ $gaps == 0 ]] || dstrace show --function ' ' --format json |
		sed -n 's/^{"type":"gap".*"reason":"\([^"]*\)".*/\1/p' | sort | uniq -c | grep .
}

# expect_no_gap: in ./dstrace.data, whose recorder has written to ./err.
expect_no_gap() {
	list_gaps >gaps
	[[ ! -s gaps ]] || fail "the recording has gaps: $(cat gaps err)"
	expect_no_match err untraced
}

# run_both COMMAND...: its output and status are the same when it is recorded.
run_both() {
	local status=0 traced=0

	"${BOUNDED[@]}" "$@" >native 2>native.err || status=$?
	[[ -s native ]] || fail "natively it prints nothing, and exits with $status: $(tail native.err)"
	"${BOUNDED[@]}" "${RECORD[@]}" -- "$@" >out 2>err || traced=$?
	expect_same_file out native
	((traced == status)) || fail "the status is $traced, and natively $status: $(tail err)"
}

expect_as_native() {
	run_both "$@"
	expect_no_gap
}

# expect_as_stepped COMMAND...: it takes the same branches when it is recorded as when it is
# stepped. Those of the C library depend on addresses, and so on the size of the environment.
expect_as_stepped() {
	local alike=(env -i "PATH=$PATH" "DSTRACE_CACHE=$DSTRACE_CACHE" setarch -R)

	expect_status 0 "${alike[@]}" "$PROGRAMS/singlestep" -o steps -- "$@"
	mv out native
	expect_status 0 "${BOUNDED[@]}" "${alike[@]}" "${RECORD[@]}" -- "$@"
	expect_same_file out native
	expect_no_gap
	keep_compared <steps >stepped
	dstrace show --format raw | keep_compared >recorded
	expect_same_file recorded stepped
}

# With FROM, a regular expression, only the branches from such addresses.
keep_compared() {
	grep -E "^[0-9]+ ${FROM-}" | "$PROGRAMS/by-thread"
}
