#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Recordings made with -z: they read as the plain ones do, for dstrace and for stock perf.
# shellcheck disable=SC2002 # cat makes the pipes

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"
# shellcheck source=tests/host/stories.bash
. "$ROOT/tests/host/stories.bash"

# both_ways COMMAND...: which writes dstrace.data. Leaves ./plain and ./packed.
both_ways() {
	"$@"
	mv dstrace.data plain
	COMPRESS=1 "$@"
	mv dstrace.data packed
	(($(wc -c <packed) * 3 < $(wc -c <plain))) || fail "$(wc -c plain packed)"
}

# expect_alike STATUS COMMAND...: no file is unpacked for it.
expect_alike() {
	expect_status "$1" dstrace "${@:2}" -i plain
	mv out wanted
	TMPDIR=missing expect_status "$1" dstrace "${@:2}" -i packed
	expect_same_file out wanted
}

expect_readers_alike() {
	expect_alike "$1" show --format raw --switches
	cat packed | expect_status "$1" dstrace show --format raw --switches -i -
	expect_same_file out wanted
	expect_alike "$1" show --last 7000
	expect_alike "$1" hist
}

expect_perf_alike() {
	perf_branches plain be >wanted
	perf_branches "$1" be >got
	(($(wc -l <got) > 40000)) || fail "perf says: $(<perf.err)"
	sed -i 's/ time [0-9.]* / /' wanted got
	expect_same_file got wanted
}

test_bts() {
	both_ways long_bts
	expect_readers_alike 0
	expect_alike 0 export --format folded
	expect_status 0 dstrace diff plain packed
	expect_perf_alike packed
	expect_match got 'Lost trace data'
	perf script -i packed -F comm,sym,ip,addr >names 2>perf.err
	expect_match names 'sample .* triangle => .* triangle'
}

test_pt() {
	both_ways long_pt
	expect_readers_alike 0
	expect_alike 0 show --packets
	zstd -qd packed -o unpacked
	expect_perf_alike unpacked
	expect_status 0 dstrace show -i unpacked --last 1
}

test_pt_with_its_code() {
	SAVED=1 both_ways long_pt
	expect_alike 0 show --format raw --last 1000
	expect_no_match out gap
}

test_samples() {
	both_ways "$PROGRAMS/compose-samples" 3 "$PROGRAMS/events" 401000 404000
	expect_readers_alike 0
	perf script -i plain -F tid,time,addr,weight,ip,sym,iregs >wanted
	perf script -i packed -F tid,time,addr,weight,ip,sym,iregs >got
	expect_same_file got wanted
}

test_an_archive_stays_compressed() {
	local story

	for story in long_bts long_pt; do
		SAVED=1 both_ways $story
		dstrace show -i plain --last 1000 >wanted
		dstrace archive -i packed -o archive
		cmp -n "$(wc -c <packed)" packed archive
		rm -rf sample "$DSTRACE_CACHE"
		expect_status 0 dstrace show -i archive --last 1000
		expect_same_file out wanted
	done
}

test_killed_recorder() {
	both_ways long_bts die
	expect_readers_alike 1
	expect_match err "cut short at offset $(wc -c <packed):"
	expect_perf_alike packed

	both_ways long_pt die
	expect_readers_alike 1
	zstd -qd packed -o unpacked
	expect_perf_alike unpacked
}

test_cut_file() {
	local story

	for story in long_bts long_pt; do
		both_ways $story
		dstrace show -i plain --format raw >whole
		truncate -s $(($(wc -c <packed) * 9 / 10)) packed
		expect_status 1 dstrace show -i packed --format raw
		expect_match err "cut short at offset $(wc -c <packed):"
		(($(wc -l <out) > 10000)) || fail "only $(wc -l <out) lines are left"
		head -n "$(wc -l <out)" whole >wanted
		expect_same_file out wanted
	done
}

# These are kept for good. Never make them anew.
test_fixtures() {
	local kind

	for kind in bts pt; do
		expect_status 0 dstrace show -i "$FIXTURES/$kind-z.data" --switches --format raw
		expect_same_file out "$FIXTURES/$kind-z.raw"
	done
}

test_the_command() {
	local crash=$ROOT/build/examples/crash

	needs_emulation
	dstrace record -b emu -z -o - -- "$PROGRAMS/loops" 1000 | cat >sent
	dstrace show -i sent --format raw >ours
	zstd -d <sent >unpacked
	perf_branches unpacked be | grep -v ' 0x0$' >theirs
	expect_same_file ours theirs
	expect_equal "$(<perf.err)" ''

	expect_status 139 dstrace run -b emu -z -o kept -- "$crash"
	expect_match err 'crash\.c:.*-> .*0x414141414141'
	zstd -d <kept >unpacked
	perf_branches unpacked be | tail -n 2 >theirs
	expect_match theirs 0x414141414141

	expect_status 0 dstrace record -b emu -z --max-size 64k -- "$PROGRAMS/chatty" 300000
	(($(wc -c <dstrace.data) <= 64 << 10))
	dstrace show --format raw --last 1 >end
	expect_match end 'gap no-room'
}

run_tests "$@"
