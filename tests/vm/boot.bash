# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A boot is slow, so each test file has one. Its function in_guest leaves files in
# $GUEST, and its tests examine them on the host.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# The name has what QEMU's options and the guest's shell must have quoted.
GUEST=$(mktemp -d --tmpdir "guest's files, XXXXXX")
chmod 755 "$GUEST"
trap 'rm -rf "$GUEST"' EXIT

GUEST_FUNCTIONS=(in_guest load_msr record)

# boot SERIES [OPTION...]: also leaves stdout, stderr, status, console and stats in $GUEST.
# As in tests/guest/boots, there is ASLR only with ASLR=on.
boot() (
	local folder personality=() status=0

	[[ ${ASLR-} == on ]] || personality=(setarch -R)
	cd "$GUEST" || exit
	folder=$("$ROOT/scripts/fetch-kernel" "$1") || exit
	dstrace-vm --no-module --hardening off --timeout 300 --console console --stats stats \
		--kernel "$@" -- "${personality[@]}" env PATH="$PROGRAMS:$PATH" KERNEL="$folder" \
		bash -c "$(declare -f "${GUEST_FUNCTIONS[@]}"); in_guest" >stdout 2>stderr || status=$?
	echo $status >status
)

# The next two are for in_guest.

load_msr() {
	insmod "$KERNEL/msr.ko" allow_writes=on
}

# record NAME PERF_ARGUMENT...: stock perf, less the work that only slows its start.
record() {
	perf record -q --no-buildid --no-bpf-event --synth=no --per-thread -o "$1.data" "${@:2}"
}

expect_boot_status() {
	[[ $(<"$GUEST/status") == "$1" ]] ||
		fail "dstrace-vm exited with $(<"$GUEST/status"), not $1: $(tail -n 80 "$GUEST/stderr")"
}

# expect_that FILE JQ_CONDITION: of statistics in $GUEST.
expect_that() {
	[[ $(jq "$2" "$GUEST/$1") == true ]] || fail "$1 does not have $2: $(<"$GUEST/$1")"
}

expect_violation() {
	expect_match "$GUEST/stderr" "^violation: CPU ${2-0}: $1"
}

# expect_output NAME TEXT: what the guest left in a file.
expect_output() {
	expect_equal "$(<"$GUEST/$1")" "$2"
}

# records NAME: "0xFROM 0xTO" for each record of the guest's NAME.data. From the dump,
# because perf's decoder leaves out the last record of each chunk.
records() {
	perf script -f -D -i "$GUEST/$1.data" |
		awk 'NF > 3 && $(NF - 2) == "->" { print "0x" $(NF - 3), "0x" $(NF - 1) }'
}

user_records() {
	records "$1" | grep -Ev '0xffff[0-9a-f]{12}'
}
