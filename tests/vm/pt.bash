# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Judges the Processor Trace that stock perf has recorded in the guest.

# shellcheck source=tests/vm/pebs.bash
. "$(dirname "${BASH_SOURCE[0]}")/pebs.bash"

# decode NAME [PERF_ARGUMENT...]: perf's branches and errors, into ./decoded.
decode() {
	perf script -f -i "$GUEST/$1.data" --itrace=be -F ip,addr,flags "${@:2}" >decoded 2>warnings
}

expect_no_error() {
	decode "$@"
	expect_match decoded '=>'
	expect_no_match decoded 'trace error'
}

# single_step PROGRAM [ARGUMENT...]: into ./wanted.
single_step() {
	"$PROGRAMS/singlestep" -o steps "$PROGRAMS/$1" "${@:2}"
	cut -d ' ' -f 2- steps >wanted
}

# expect_oracle NAME PROGRAM [ARGUMENT...]: perf finds just the branches of single-stepping.
expect_oracle() {
	single_step "${@:2}"
	expect_no_error "$1"
	awk '$1 != "tr" { print "0x" $(NF - 2), "0x" $NF }' decoded >recorded
	expect_same_file recorded wanted
}

# The same of libipt, for a program with no conditional branch to the next instruction.
expect_oracle_from_libipt() {
	expect_oracle "$@"
	"$PROGRAMS/libipt-branches" "$GUEST/$1.data" "$PROGRAMS/$2" >recorded
	expect_same_file recorded wanted
}

# packets NAME: one a line, as perf prints them.
packets() {
	perf script -f -D -i "$GUEST/$1.data" | sed -n 's/^\.  [0-9a-f]*:  //p'
}
