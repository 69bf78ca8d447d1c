#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The formats of dstrace show, and what it says of input that it cannot use.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

# What tests/fixtures/bts.data was made from.
story() {
	cat <<-EOF
		task 10 10 0
		exec server
		map 0x10000 0x1000 0
		overwritten 5000
		0x10001 0x10002
		0x10003 0x0
		time 2000000000
		switch blocked 0
		task 10 11 1
		fork 10 10
		comm worker
		0x10004 0x10005
		gap overflow 120
		gap switches 0
		0x10006 0x4141414141414141
		task 10 10 1
		time 2001500000
		switch woken 35000
		0x0 0x10007
		0x10008 0x0
		0x0 0x0
	EOF
}

test_raw() {
	story | compose
	cat >wanted <<-EOF
		10 0x10001 0x10002
		10 0x10003 0x0
		11 0x10004 0x10005
		11 gap overflow 120
		11 0x10006 0x4141414141414141
		10 0x0 0x10007
		10 0x10008 0x0
	EOF
	expect_status 0 dstrace show --format raw
	expect_same_file out wanted
	expect_equal "$(cat err)" ""
}

test_raw_last_with_switches() {
	story | compose
	dstrace show --format raw --last 3 --switches >ours
	cat >wanted <<-EOF
		10 0x10003 0x0
		10 switch out blocked 0 2000000000 0
		10 switch in woken 1 2001500000 35000
		10 0x0 0x10007
		10 0x10008 0x0
		11 0x10004 0x10005
		11 gap overflow 120
		11 gap switches 0
		11 0x10006 0x4141414141414141
	EOF
	expect_same_file ours wanted
}

test_hex_of_every_length() {
	local digits=fedcba9876543210

	for length in {1..16}; do
		echo "0x${digits:0:length} 0x1${digits:length}"
	done >wanted
	compose <wanted
	dstrace show --format raw | cut -d' ' -f2- >ours
	expect_same_file ours wanted
}

test_text() {
	story | compose
	dstrace show --switches >ours
	cat >wanted <<-EOF
		thread 10 (server):
		  ... the first 5000 records were not kept
		  [anonymous] 0x10001                                   -> [anonymous] 0x10002
		  [anonymous] 0x10003                                   -> [kernel]
		  --- 2.000000 s: off CPU 0 (blocked)

		thread 11 (worker) of process 10:
		  [anonymous] 0x10004                                   -> [anonymous] 0x10005
		  *** gap (overflow): the hardware's buffer was full; 120 records lost ***
		  *** gap (switches): switches are missing, but no branches ***
		  [anonymous] 0x10006                                   -> ?? 0x4141414141414141

		thread 10 (server):
		  --- 2.001500 s: on CPU 1 (woken), away for 1.50 ms, waited 35.0 us
		  [kernel]                                              -> [anonymous] 0x10007
		  [anonymous] 0x10008                                   -> ?? 0x0
	EOF
	expect_same_file ours wanted
}

test_json() {
	story | compose
	dstrace show --format json --switches >out
	expect_equal "$(jq -c '[.backend, .user, .kernel, .complete, .threads[0]]' out)" \
		'["bts",true,false,true,{"pid":10,"tid":10,"name":"server","overwritten":5000}]'
	expect_equal "$(jq -c '.items | length, .[4], .[6].to, .[7]' out)" '10
{"type":"gap","tid":11,"cpu":1,"reason":"overflow","lost":120}
{"address":"0x4141414141414141"}
{"type":"switch","tid":10,"cpu":1,"direction":"in","reason":"woken","time_ns":2001500000,"wait_ns":35000}'
}

test_recording_with_no_branches() {
	compose </dev/null
	expect_status 0 dstrace show --format json
	expect_equal "$(jq -c .items out)" "[]"
	expect_match err 'no branches were recorded'
}

test_names_cannot_drive_a_terminal_or_break_json() {
	local name=$'a\e[2J"\\\t\xff\xc2\x9b\xed\xa0\x80é'

	printf 'task 1 1 0\nexec %s\nmap 4096 4096 0 /%s\n0x1000 0x1001\n' "$name" "$name" | compose
	expect_status 0 dstrace show
	grep -Fq 'thread 1 (a\x1b[2J"\\x09\xff\xc2\x9b\xed\xa0\x80é):' out
	expect_match err 'cannot read /a\\x1b'
	cat out err | iconv -f UTF-8 -t UTF-8 >both
	expect_no_match both '[[:cntrl:]]'

	expect_status 0 dstrace show --format json
	python3 - <<-'EOF'
		import json
		document = json.load(open("out", encoding="utf-8"))
		name = 'a\x1b[2J"\\\t\ufffd\x9b\ufffd\ufffd\ufffd\xe9'
		assert document["threads"][0]["name"] == name
		assert document["items"][0]["to"]["object"] == "/" + name + " (deleted)"
	EOF
}

expect_refusal() {
	expect_status 1 dstrace show -i "$1"
	expect_equal "$(wc -c <out) $(wc -l <err)" "0 1"
	expect_match err "^dstrace: .*$2"
}

test_files_that_are_no_recording() {
	touch empty
	mkdir folder
	mkfifo fifo
	expect_refusal missing 'No such file.*dstrace record'
	expect_refusal empty 'is empty'
	expect_refusal folder 'is a directory'
	expect_refusal fifo 'is empty'
	expect_refusal /dev/zero 'neither a file nor a pipe'
	expect_refusal /bin/sh 'is not a recording'
}

test_cut_file() {
	printf 'task 1 1 0\n0x1 0x2\nrepeat 1000\n' | compose
	truncate -s 50000 dstrace.data
	expect_status 1 dstrace show --format json
	expect_match err 'cut short at offset 50000'
	expect_equal "$(jq '(.items | length > 250) and (.complete | not)' out)" true

	for size in 16 8 7 1; do
		truncate -s $size dstrace.data
		expect_refusal dstrace.data "cut short at offset $size:"
	done
	printf PEAR >short
	expect_refusal short 'is not a recording'
}

test_closed_pipe_and_full_disk() {
	printf 'task 1 1 0\n0x1 0x2\nrepeat 100000\n' | compose
	dstrace show 2>err | head -n 1 >out
	expect_equal "$(cat out err)" "thread 1:"
	expect_status 1 sh -c 'dstrace show >/dev/full'
	expect_match err 'cannot write the output: No space left'
}

test_usage_errors() {
	for options in '--last 0' '--last -1' '--last 1x' '--last' '--format xml' '--nothing' 'file'; do
		# shellcheck disable=SC2086 # several words
		expect_status 2 dstrace show $options
		expect_match err "Try 'dstrace show --help'"
	done
	expect_status 0 dstrace show --help
	expect_match out '^Examples:'
}

run_tests "$@"
