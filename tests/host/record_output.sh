#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# A recording whose file is taken away, or that runs out of room.
# shellcheck disable=SC2016 # scripts for other shells

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

EACH_TEST=needs_emulation
RECORD=(dstrace record -b emu)
CRASH=$ROOT/build/examples/crash
# 20 MB of trace, and then a sign of life.
LONG=(sh -c '"$0" 1500000 && echo finished' "$PROGRAMS/chatty")

# expect_told_file: the file that ./err names is whole, and has what it is said to have.
expect_told_file() {
	local count

	read -r count told < <(sed -En 's/^dstrace: wrote ([0-9]+) .* threads? to (.*)/\1 \2/p' err)
	dstrace show -i "$told" --format raw >shown
	expect_equal "$(grep -vc ' gap ' shown)" "$count"
}

test_removed() {
	expect_status 0 "${RECORD[@]}" -o file -- rm file
	expect_match err 'file was removed .* put back'
	expect_told_file
	expect_equal "$told $(stat -c %a file)" 'file 600'
}

test_renamed() {
	mkdir away
	expect_status 0 "${RECORD[@]}" -o file -- mv file away/other
	expect_told_file
	[[ $told -ef away/other && ! -e file ]]
}

test_replaced() {
	echo theirs | tee other >file.1
	expect_status 0 "${RECORD[@]}" -z -o file -- mv other file
	expect_match err 'file was removed or replaced .* is in /.*/file\.2$'
	expect_told_file
	expect_equal "$(cat file file.1)" $'theirs\ntheirs'
}

test_overwritten() {
	expect_status 125 "${RECORD[@]}" -o file -- sh -c 'echo theirs >file; "$0" 100000' "$PROGRAMS/loops"
	expect_match err 'cannot write file: another program has overwritten it'
	expect_no_match err wrote
}

test_folder_renamed_or_removed() {
	mkdir folder spare
	expect_status 0 "${RECORD[@]}" -o folder/file -- mv folder other
	expect_told_file
	[[ $told -ef other/file ]]
	TMPDIR=$PWD/spare expect_status 0 "${RECORD[@]}" -o other/file -- rm -r other
	expect_told_file
	[[ $told -ef spare/file ]]
	mkdir folder
	TMPDIR=$PWD/folder expect_status 125 "${RECORD[@]}" -o folder/file -- rm -r folder
	expect_match err 'folder/file was removed or replaced, and the recording cannot be kept'
}

test_other_recorders_take_the_name() {
	local others first

	mkfifo started go
	for others in 1 2; do
		"${RECORD[@]}" -o file -- sh -c 'echo >started; read -r _ <go' 2>first.err &
		first=$!
		read -r _ <started
		until [[ -e file ]]; do sleep 0.01; done
		for _ in $(seq $others); do
			"${RECORD[@]}" -o file -- true 2>second.err
		done
		cp file last
		echo >go
		wait $first
		mv first.err err
		expect_told_file
		[[ ! $told -ef file ]]
		expect_same_file file last
		rm file*
	done
}

test_run_shows_its_own_recording() {
	"${RECORD[@]}" -o other -- true
	expect_status 139 dstrace run -b emu -o file -- sh -c 'mv other file && exec "$0"' "$CRASH"
	expect_match err 'crash\.c:.*-> .*0x414141414141'
	expect_match err 'the recording is in /.*/file\.1$'
}

test_a_cache_that_is_too_small_is_only_a_warning() {
	DSTRACE_CACHE=$PWD/cache DSTRACE_CACHE_SIZE=1k expect_status 0 "${RECORD[@]}" -- true
	expect_equal "$(grep -vc 'dstrace: wrote' err)" 1
	expect_match err cache
}

# expect_clean_stop FILE: the program ran on, and each thread that was alive says why it ends.
expect_clean_stop() {
	expect_equal "$(<out)" finished
	expect_match err 'stopped tracing, and .* is whole up to there'
	expect_told_file
	expect_equal "$(awk '{ last[$1] = $2 " " $3 } END { for (tid in last) print last[tid] }' shown)" \
		$'gap no-room\ngap no-room'
	perf script -i "$1" --itrace=b -F ip,addr >theirs 2>perf.err
	expect_equal "$(grep -Evc 'trace error|=> +0$' theirs)" "$(grep -vc ' gap ' shown)"
}

test_max_size() {
	expect_status 0 "${RECORD[@]}" --max-size 2M -o file -- "${LONG[@]}"
	expect_match err 'limited to 2.0 MiB'
	(($(wc -c <file) <= 2 << 20 && $(wc -c <file) > 1800 << 10)) || fail "it has $(wc -c <file) bytes"
	expect_clean_stop file

	expect_status 125 "${RECORD[@]}" --max-size 1k -o file -- touch ran
	expect_match err 'cannot write file: its size is limited to 1.0 KiB'
	[[ ! -e ran && ! -e file.old ]]
}

test_a_flight_recording_keeps_its_end() {
	local compress

	for compress in '' -z; do
		expect_status 139 dstrace run -b emu $compress --last 20000 --max-size 32k -o file -- \
			sh -c 'exec "$0"' "$CRASH"
		expect_match err 'file has only the newest part'
		(($(wc -c <file) <= 32 << 10))
		dstrace show -i file --format raw >shown
		expect_match shown ' 0x414141414141$'
		expect_no_match shown gap
	done
}

# on_small_disk SIZE FUNCTION: runs that with a tmpfs on ./small, which no one else sees.
on_small_disk() {
	mkdir small
	unshare -rm true 2>/dev/null || skip "cannot make a mount namespace"
	unshare -rm bash -c 'mount -t tmpfs -o size="$1" tmpfs small && exec bash "$0" --inside "$2"' \
		"$ROOT/tests/host/record_output.sh" "$@"
}

free_kib() {
	df -k --output=avail small | tail -n 1
}

fill_disk() {
	expect_status 125 "${RECORD[@]}" -o small/file -- "${LONG[@]}"
	expect_match err 'No space left on its disk, but for a reserve of 409.6 KiB'
	(($(free_kib) >= 409 && $(free_kib) < 1000)) || fail "$(free_kib) KiB are free"
	expect_clean_stop small/file

	# There is no room for a copy beside it.
	rm small/file
	expect_status 125 "${RECORD[@]}" -o small/file -- sh -c 'rm small/file; "$@"' - "${LONG[@]}"
	expect_told_file
	expect_equal "$told" small/file

	cat /dev/zero >small/rest 2>/dev/null || :
	expect_status 125 "${RECORD[@]}" -o small/file -- touch ran
	expect_match err 'cannot write small/file: No space left'
	[[ ! -e ran && ! -e small/file.old ]]
}

test_full_disk() {
	on_small_disk 8m fill_disk
}

share_disk() {
	expect_status 125 "${RECORD[@]}" -o small/file -- \
		sh -c 'head -c 20000000 /dev/zero >small/theirs 2>/dev/null; "$@"' - "${LONG[@]}"
	expect_equal "$(<out)" finished
	expect_told_file
	expect_match shown 'gap no-room'
}

test_another_program_fills_the_disk() {
	on_small_disk 16m share_disk
}

fill_temporary_folder() {
	local status=0

	"${RECORD[@]}" -o - -- "${LONG[@]}" >small/file 2>err || status=$?
	expect_equal $status 125
	dstrace show -i small/file --last 1 --format raw >shown
	expect_match shown 'gap no-room'
	rm small/file

	"${RECORD[@]}" -o whole -- "${LONG[@]}"
	export TMPDIR=$PWD/small
	{ "${RECORD[@]}" -o - -- "${LONG[@]}" 2>err || (($? == 125)); } | cat >sent
	expect_match err 'set TMPDIR'
	dstrace show -i sent --last 1 --format raw >shown
	expect_match shown 'gap no-room'

	expect_status 125 dstrace hist -b emu -- "${LONG[@]}"
	expect_match out finished
	expect_match err 'stopped tracing'

	expect_status 1 dstrace show -i <(cat whole)
	expect_match err 'cannot unpack .*: No space left on its disk, but for a reserve .*TMPDIR'
}

test_temporary_files() {
	on_small_disk 8m fill_temporary_folder
}

test_size_and_rate_are_for_a_terminal() {
	local waiting="until grep -q prompt.*i[B]/s screen; do sleep 0.1; done"

	TERM=xterm timeout 60 script -qfc "${RECORD[*]} -- sh -c 'printf prompt; $waiting'" screen </dev/null >/dev/null
	expect_match screen $'prompt\e7\e\\[46G +\\[dstrace: [0-9.]+ [KM]iB, [0-9.]+ [KM]iB/s\\]\e\\[K\e8'
	expect_match screen $'\e7\e\\[46G\e\\[K\e8dstrace: wrote'
	TERM=xterm expect_status 0 "${RECORD[@]}" -- sleep 1.2
	expect_equal "$(wc -l <err)" 1
	expect_no_match err /s
}

if [[ ${1-} == --inside ]]; then
	set -eEo pipefail
	trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
	"$2"
else
	run_tests "$@"
fi
