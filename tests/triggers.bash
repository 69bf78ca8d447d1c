# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cases of --start-on and of counted stops that hold on every backend. The file that includes
# this sets RECORD and RUN, and ROUNDS to the program.

ROUNDS_SOURCE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/programs/rounds.c

# line COMMENT
line() {
	echo "rounds.c:$(grep -n -F "/* $1 */" "$ROUNDS_SOURCE" | cut -d : -f 1)"
}

# Leaves the text in ./shown, and the program's own branches in a file, as "FROM TO".
own_branches() {
	dstrace show >shown
	sed -nE 's/.* ([^ ]+) +rounds\.c:[0-9]+ +-> ([^ ]+) +rounds\.c:.*/\1 \2/p' shown >"$1"
}

# expect_count REGEX COUNT: of the branches in ./cut.
expect_count() {
	expect_equal "$(grep -Ec "$1" cut)" "$2"
}

# expect_hits PLACE COUNT [ARGUMENT]
expect_hits() {
	expect_status 0 "${RECORD[@]}" --start-on "$1#1000000" -- "$ROUNDS" "${@:3}"
	expect_match err "nothing was recorded: the place of --start-on was reached only $2 times"
}

test_equals_a_full_recording_cut_by_hand() {
	expect_status 0 "${RECORD[@]}" -- "$ROUNDS"
	own_branches whole
	awk 'calls >= 20 && calls < 25 { print } $2 == "step" { calls++ }' whole >wanted
	expect_status 0 "${RECORD[@]}" --start-on 'step#20' --stop-on 'step#5' -- "$ROUNDS"
	expect_match err 'the trace begins where thread [0-9]+ reached the start'
	expect_match err 'the trace ends where thread [0-9]+ reached a stop'
	own_branches cut
	expect_same_file cut wanted
	grep -E -- ' -> | gap ' shown | sed -n '1p; $p' | paste -s >ends
	expect_match ends 'gap \(started\).*callers are not known.*gap \(stopped\)'
}

test_lines_and_inlined_copies() {
	expect_hits "$(line 'two copies')@$ROUNDS" 133
	# Three rounds, and the first statement of one more.
	expect_status 0 "${RECORD[@]}" --start-on main \
		--stop-on "$(line 'no branch leads here')@$ROUNDS#4" -- "$ROUNDS"
	own_branches cut
	expect_count ' step$' 4
	expect_match <(tail -n 1 cut) ' step$'
}

# The trace began at the 250th of 400 turns.
expect_last_turns() {
	own_branches cut
	expect_count ' tock$' 151
}

test_count_is_over_threads_and_children() {
	expect_hits race 400 crowd
	expect_status 0 "${RECORD[@]}" --start-on 'tick#100' --stop-on 'tick#200' -- "$ROUNDS" crowd
	own_branches cut
	expect_count ' tock$' 200
}

test_signals_add_no_hit() {
	expect_hits load 2020 signals
}

test_program_that_a_script_starts() {
	expect_status 0 "${RECORD[@]}" --start-on "step@$ROUNDS#70" -- \
		sh -c "'$ROUNDS'; '$ROUNDS'; true"
	own_branches cut
	expect_count '^step[^ ]* main' 31
}

# It is loaded, replaced by another, and loaded again.
test_library_that_comes_and_goes() {
	local zlib

	zlib=$(ldd "$(command -v dstrace)" | awk '$1 == "libz.so.1" { print $3 }')
	expect_status 0 "${RECORD[@]}" --start-on "zlibVersion@$zlib" \
		--stop-on "zlibCompileFlags@$zlib" -- "$PROGRAMS/plugins"
	dstrace show >shown
	grep -Eo -- '-> (zlib|ZSTD_version)[A-Za-z]* |gap \([a-z]*' shown | uniq | paste -sd '' >order
	expect_match order '^gap \(started(-> zlibVersion )?-> ZSTD_versionNumber -> zlibCompileFlags gap \(stopped$'
}

test_start_that_is_never_reached() {
	expect_status 0 "${RECORD[@]}" --start-on tick -- "$ROUNDS"
	expect_match err 'nothing was recorded: the place of --start-on was never reached'
	dstrace show >shown
	expect_match shown 'gap \(unstarted\)'
	expect_no_match shown ' -> '
	expect_status 0 "${RUN[@]}" --start-on 'step#51' -- "$ROUNDS"
	expect_match err 'reached only 50 times'
}
