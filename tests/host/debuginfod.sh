#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2119 # options are optional
#
# Files from debuginfod. The server is a folder, or a socket on loopback that never answers.

# shellcheck source=tests/host/debug_info.bash
. "$(dirname "$0")/debug_info.bash"

EACH_TEST=begin_with_server

begin_with_server() {
	begin
	ldconfig -p | grep 'libdebuginfod.so.1 (libc6,x86-64' >/dev/null || skip "libdebuginfod is not installed"
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched no_proxy=127.0.0.1
}

# serve FILE KIND [OWNER]
serve() {
	install -D "$1" "server/buildid/$(build_id "${3:-$1}")/$2"
}

serve_and_strip() {
	serve p debuginfo
	strip p
}

test_debug_file() {
	learn gcc
	serve_and_strip
	rm -r cache
	record
	rm -rf fetched
	expect_warning '^dstrace: fetching the debug information of .*/p from debuginfod$'
	expect_equal "$(stack_in out)" "$STACK"
	expect_plain_answers
	expect_stop outer.c:6

	record
	dstrace archive -o archive 2>err
	unset DEBUGINFOD_URLS
	expect_stack -i archive
	expect_status 0 dstrace show --report
	expect_no_match out wrapper
}

test_dwz_file() {
	needs dwz
	build gcc
	dwz_p -M /nowhere/shared
	serve shared.dwz debuginfo
	rm shared.dwz
	serve_and_strip
	expect_status 139 dstrace run -b emu -- ./p
	expect_equal "$(stack_in err)" "$STACK"
}

test_program_and_sources() {
	export DSTRACE_CACHE=off
	build gcc
	record
	serve p executable
	serve outer.c "source$PWD/outer.c" p
	rm p outer.c
	expect_status 0 dstrace show --source
	expect_match out 'count--'
	expect_match err 'fetching the file .*/p from'
	expect_match err 'fetching the source file .*/outer.c from'
	expect_stack
}

test_files_of_another_build() {
	export DSTRACE_CACHE=off
	build gcc -Dboom=impostor
	mv p other
	build gcc
	serve other debuginfo p
	serve other executable p
	strip p
	expect_status 139 dstrace run -b emu -- ./p
	expect_match err 'cannot use the file from debuginfod .*: it is of another build'
	expect_no_match err impostor
	DEBUGINFOD_URLS='' record
	rm p
	dstrace show >out 2>err || :
	expect_match err 'cannot read .*/p: No such file'
	expect_no_match out impostor
}

# with_socket listen|refuse COMMAND...
with_socket() {
	python3 -c '
import os, socket, subprocess, sys
server = socket.socket()
server.bind(("127.0.0.1", 0))
if sys.argv[1] == "listen":
    server.listen()
os.environ["DEBUGINFOD_URLS"] = "http://127.0.0.1:%d" % server.getsockname()[1]
sys.exit(subprocess.call(sys.argv[2:]))' "$@"
}

test_server_that_is_down_or_silent() {
	build gcc
	serve_and_strip
	DEBUGINFOD_URLS='' record
	expect_status 0 with_socket refuse dstrace show --report
	expect_equal "$(grep -c 'cannot fetch the debug information of .*/p from http.*refused' err)" 1
	DEBUGINFOD_TIMEOUT=1 expect_status 0 with_socket listen dstrace show --report
	expect_equal "$(grep -c 'cannot fetch .*time limit was reached.*raise DEBUGINFOD_TIMEOUT' err)" 1
	expect_match out '#0 +p\+0x'

	# The failures are not remembered as a file that no server has.
	expect_status 0 dstrace show --report
	expect_equal "$(stack_in out)" "$STACK"
}

run_tests "$@"
