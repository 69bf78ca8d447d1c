# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One cell of the matrix: build a tour, record it, and have judge.py compare the recording.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

MATRIX=$ROOT/tests/matrix

# compile COMPILER LINKER ARGUMENT...
compile() {
	local ranges=()

	needs "$1"
	needs "ld.$2"
	# eu-addr2line needs them. For a function in parts, clang's are wrong and mislead GDB.
	[[ $1 != clang* || $* == *-fbasic-block-sections* ]] || ranges=(-gdwarf-aranges)
	"$1" -g "${ranges[@]}" -fuse-ld="$2" "${@:3}" -o tour
}

# build_c COMPILER LINKER OPTION...
build_c() {
	compile "$@" "$MATRIX/tour.c" "$MATRIX/other.c"
}

# build_cxx COMPILER LINKER OPTION...
build_cxx() {
	compile "${1/gcc/g}++" "${@:2}" "$MATRIX/tour.cc"
}

# build_rust rustc LINKER OPTION...
build_rust() {
	rustc --version &>/dev/null || skip "rustc is not installed"
	needs "ld.$2"
	rustc -g -Clink-arg=-fuse-ld="$2" "${@:3}" "$MATRIX/tour.rs" -o tour
}

# build_go go LINKER OPTION...: the linker "go" is Go's own.
build_go() {
	local linking=()

	needs go
	if [[ $2 != go ]]; then
		needs "ld.$2"
		linking=(-ldflags "-linkmode external -extldflags -fuse-ld=$2")
	fi
	GOCACHE=$OWN_CACHE/go go build "${linking[@]}" "${@:3}" -o tour "$MATRIX/tour.go"
	export POINT=main.point
}

# build_bolt COMPILER LINKER OPTION...: with each basic block in a part of its own.
build_bolt() {
	local bolt

	bolt=$(compgen -c llvm-bolt | grep -Ex 'llvm-bolt(-[0-9]+)?' | tail -n 1) || skip "BOLT is not installed"
	needs_emulation
	# BOLT 16 breaks the lazy binding of a program that has an ifunc.
	build_c "$@" -gdwarf-4 -no-pie -DNO_COLD_PARTS -Wl,--emit-relocs,-z,now
	mv tour plain
	expect_status 0 dstrace record -b emu -- ./plain
	dstrace hist --by edge --object plain --format json | jq -r '.rows[] | select(.from.address and .to.address) |
		"B \(.from.address[2:]) \(.to.address[2:]) \(.count) 0"' >profile
	expect_status 0 "$bolt" plain -o tour --pa -p profile --update-debug-sections \
		--split-functions --split-strategy=all
	expect_match <(nm tour) ' work\.cold\.1$'
}

# judge: ./tour
judge() {
	needs_emulation
	needs eu-addr2line
	export DSTRACE_CACHE=off DEBUGINFOD_URLS=
	(./tour || exit) 2>/dev/null || skip "this toolchain's program fails untraced too"
	expect_status 0 dstrace record -b emu -- ./tour
	gdb -q -batch -nx -iex 'set auto-load off' -x "$MATRIX/judge.py" ./tour >verdict 2>&1 ||
		fail "$(grep -A 12 -m 12 '^differs' verdict || cat verdict)"
	expect_match verdict '^judged, with 0 differences$'
}

# cell LANGUAGE COMPILER LINKER OPTION...
cell() {
	"build_$1" "${@:2}"
	judge
}

# calls_in OFFSET: a line "HOW OFFSET" for each frame within the call of the function there.
calls_in() {
	dstrace show --calls --format json | jq -r --arg tour "$PWD/tour" --arg outer "$1" '
		[.items[] | select(.type == "enter")] |
		.[map(.at.object == $tour and .at.offset == $outer) | index(true):] | .[0].depth as $top |
		.[1:] | .[:map(.depth <= $top) | index(true)][] | "\(.by) \(.at.offset)"'
}

# form COMPILER LINKER OPTION...: a cell of C for one form of stubs. Then the program is stripped.
form() {
	local main

	# With no symbols, nothing tells a cold part from a function.
	cell c "$1" "$2" -O2 -DNO_COLD_PARTS "${@:3}"
	main=$(dstrace show --calls --function main --format json | jq -r '.items[0].at.offset')
	calls_in "$main" >named
	strip tour
	calls_in "$main" >stripped
	# Nor does anything tell a tail call within the program from a jump. So it may lack those.
	grep ^call named >wanted
	grep ^call stripped >got
	expect_same_file got wanted
	expect_equal "$(grep -Fxvf named stripped || true)" ''
}

# record OPTION...: of the tour that has been built.
record() {
	needs_emulation
	expect_status 0 dstrace record -b emu "$@" -- ./tour
}
