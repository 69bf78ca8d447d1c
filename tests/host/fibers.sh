#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stacks that switch, judged by what the programs print of their own stacks, and by GDB.

# shellcheck source=tests/host/calls.bash
. "$(dirname "$0")/calls.bash"

SOURCES=$FIXTURES/fibers

# weave WAY [GCC_OPTION...]
weave() {
	needs_emulation
	gcc -g -O1 -Wl,-z,now "-DBY_$1" "${@:2}" "$SOURCES/weave.c" -o weave
}

# record_stacks COMMAND...: what it prints goes to ./wanted.
record_stacks() {
	expect_status 0 dstrace record -b emu -- "$@"
	sort out >wanted
}

# leaves FRAMES [SHOW_OPTION...]: "FIBER outer;inner" for each call of leaf, of the frames that match.
leaves() {
	dstrace show --calls --format json "${@:2}" |
		jq -r '.items[] | select(.type == "enter") | [.fiber // 0, .depth, .at.function // "?"] | @tsv' |
		awk -F '\t' -v frames="^($1)" '{ path[$2] = ($2 ? path[$2 - 1] : "") ($3 ~ frames ? ";" $3 : "") }
			$3 ~ /(^|[._])leaf(_[0-9]+)?$/ { print $1, substr(path[$2], 2) }'
}

WOVEN='round_of|begin|knit|purl|cable|twist|step|left|right|near|far|once|leaf'

# expect_stacks FRAMES: the tree has the stacks of ./wanted, and folded stacks have no others.
expect_stacks() {
	leaves "$1" >found
	cut -d ' ' -f 2 found | sort >got
	expect_same_file got wanted
	dstrace export --format folded | grep -E '[;.]leaf [0-9]+$' >stacks
	expect_no_match stacks '\[(unknown callers|guessed fiber)\]'
	expect_equal "$(wc -l <stacks)" "$(sort -u wanted | wc -l)"
}

test_each_way_to_switch() {
	local way

	for way in SWAPCONTEXT 'SWAPCONTEXT -m32' SETCONTEXT LONGJMP RET 'JMP -O2'; do
		# shellcheck disable=SC2086 # and its options
		weave $way
		record_stacks ./weave mixed
		expect_stacks "$WOVEN"
		expect_equal "$(cut -d ';' -f 1,2 found | uniq | xargs)" \
			'0 round_of;leaf 1 begin;knit 2 begin;purl 3 begin;cable'
	done
}

test_one_tree_and_one_track_each() {
	weave RET
	record_stacks ./weave mixed
	dstrace show --calls >tree
	expect_equal "$(grep -E '^(fiber|thread) ' tree | cut -d ' ' -f 1,2 | sed 's/thread .*/thread/' | xargs)" \
		'thread fiber 1, fiber 2, fiber 3,'
	expect_equal "$(grep -c ' main {' tree) $(grep -c ' knit {' tree)" '1 1'
	expect_no_match tree guessed
	# No branch counts in two trees.
	expect_equal "$(dstrace show --calls --format json | jq '[.items[] | select(.depth == 0) | .branches] | add')" \
		"$(dstrace show --format raw | wc -l)"
	dstrace show --callers knit >callers
	expect_match callers '^1 call of knit'
	expect_match <(dstrace show --callers leaf) '^33 calls of leaf, from 5 stacks'
	expect_line <(leaves "$WOVEN" --last 2000) '3 begin;cable;twist;step;leaf'

	needs protoc
	dstrace export --format perfetto | protoc --decode_raw >fields
	expect_equal "$(grep -o '"fiber [0-9]*"' fields | xargs)" 'fiber 1 fiber 2 fiber 3'
	expect_equal "$(awk '$1 == "9:" && $2 < 3 { step = 3 - 2 * $2 } $1 == "11:" { open[$2] += step; step = 0 }
		END { for (track in open) print open[track] }' fields | xargs)" '0 0 0 0'
}

test_moving_between_threads() {
	weave SWAPCONTEXT
	record_stacks ./weave threads
	expect_stacks "$WOVEN"
	expect_equal "$(cut -d ' ' -f 1 found | uniq | xargs)" '0 1 2 3'
}

test_later_returns_settle_it() {
	weave RET
	record_stacks ./weave deep
	expect_stacks "$WOVEN"
	expect_line found '2 begin;far;once;step;leaf'
	expect_no_match <(dstrace show --calls) guessed
}

test_two_that_fit_are_marked() {
	weave RET
	record_stacks ./weave twins
	dstrace export --format folded | grep ';leaf ' >stacks
	expect_match stacks '^weave;\[guessed fiber\];begin;left;knit;step;leaf '
	expect_no_match stacks 'guessed.*(cable|round_of)|unknown'
	expect_match <(dstrace show --calls --function knit) ' flip .*\(fiber guessed\)'
	expect_no_match <(dstrace show --calls --function cable) guessed
	expect_match <(dstrace show --callers leaf) ' begin .*\(guessed\)'
	expect_match <(dstrace export --format perfetto 2>err) '\[fiber guessed\]'
}

frames_in() {
	sed -En 's/^ *#[0-9]+ +(0x[0-9a-f]+ in )?([a-z_]+) .*(weave\.c:[0-9]+).*/\2 \3/p' | sed '/^\(begin\|main\) /q'
}

test_crash_and_gdb() {
	local second=(-ex 'break twist' -ex run -ex continue -ex backtrace)

	weave SWAPCONTEXT -O0
	gdb -q -batch -nx -ex run -ex backtrace --args ./weave crash 2>&1 | frames_in >wanted
	expect_match wanted '^begin '
	expect_status 139 dstrace run -b emu -- ./weave crash
	frames_in <err >got
	expect_same_file got wanted
	expect_no_match err 'from the stack|disagrees'
	expect_match err '\.\.\. switch to fiber 2$'

	# The second call of twist() comes after a switch back to its fiber.
	record_stacks ./weave crowd 3
	gdb -q -batch -nx "${second[@]}" --args ./weave crowd 3 2>&1 | frames_in >wanted
	expect_match wanted '^begin '
	dstrace gdb -- -q -batch -nx -ex 'break twist' -ex reverse-continue -ex backtrace 2>&1 | frames_in >got
	expect_same_file got wanted
	# In between, the fiber passes the same line.
	dstrace gdb -- -q -batch -nx -ex 'tbreak round_of' -ex reverse-continue -ex 'tbreak pass_to' -ex continue \
		-ex 'next 4' -ex backtrace 2>&1 | frames_in | cut -d ' ' -f 1 >got
	expect_equal "$(xargs <got)" 'pass_to round_of run_all main'
}

test_a_crowd_takes_little_memory() {
	weave RET
	record_stacks ./weave crowd 100000
	command time -o peak -f %M dstrace export --format folded >stacks
	(($(<peak) < 200 * 1024)) || fail "it took $(<peak) KiB"
	expect_no_match stacks '\[(unknown callers|guessed fiber)\]'
	expect_match stacks '^weave;begin;knit;step;leaf 33334$'
}

test_without_room_for_the_trees() {
	weave RET
	record_stacks ./weave mixed
	TMPDIR=$PWD/missing expect_status 1 dstrace show --calls
	expect_match err 'cannot keep the calls of fibers in .*missing.* Set TMPDIR'
}

test_boost_context() {
	needs_emulation
	g++ -rdynamic "$SOURCES/boost.cc" -o boost -lboost_context 2>err || skip 'Boost.Context is not installed'
	record_stacks ./boost
	leaves '(main|my_[a-z]+|leaf)$' | cut -d ' ' -f 2 | sort >got
	expect_same_file got wanted
	expect_no_match <(dstrace export --format folded) '\[(unknown callers|guessed fiber)\]'
}

test_ocaml() {
	local frames='main$|camlRaise__(drive|nest|middle|fail|leaf)'

	needs_emulation
	needs ocamlopt
	cp "$SOURCES/raise.ml" .
	ocamlopt -g raise.ml -o raise
	record_stacks ./raise
	expect_equal "$(leaves "$frames" | sed -E 's/camlRaise__|_[0-9]+//g' | uniq -c | xargs)" \
		'100 0 main;drive;leaf 1 0 main;nest;nest;nest;leaf'
	expect_no_match <(dstrace show --calls) guessed
}

test_go() {
	needs_emulation
	needs go
	GOCACHE=$PWD/cache GOFLAGS=-buildvcs=false go build -gcflags=-l -o routines "$SOURCES/routines.go"
	GOMAXPROCS=1 record_stacks ./routines
	leaves 'main[.]' --function 'main.*' --depth 40 | cut -d ' ' -f 2 | sort >got
	expect_same_file got wanted
}

run_tests "$@"
