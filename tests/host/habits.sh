#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a person expects of any command.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

CRASH=$ROOT/build/examples/crash

test_help_and_version_of_every_command() {
	local command commands version

	version=$(dstrace --version)
	[[ $version =~ ^dstrace\ [0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "the version is '$version'"
	mapfile -t commands < <(dstrace --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
	((${#commands[@]} >= 8)) || fail "the commands are: ${commands[*]}"
	for command in "${commands[@]}"; do
		expect_status 0 dstrace "$command" --help
		expect_match out "^Usage: dstrace $command"
		sed -n '/^Examples\?:/,$p' out >examples
		expect_match examples "dstrace $command"
		dstrace help "$command" >other
		expect_same_file other out
		expect_equal "$(dstrace "$command" --version)" "$version"
	done
	expect_status 2 dstrace help nonsense
}

# The refusals say how large a size was taken to be.
test_sizes() {
	local size

	needs_emulation
	for size in 65536:64 64k:64 64KB:64 4M:4096 4mib:4096; do
		expect_status 125 dstrace record -b emu --buffer "${size%:*}" --last 1000000 -- true
		expect_match err "a buffer of ${size#*:} KiB cannot keep"
	done
	expect_status 125 dstrace record -b emu --buffer 3GiB -- true
	expect_match err 'a buffer of 3221225472 bytes'
	for size in '' 0 -1 k 4X 1.5M 4MM 16777216T 99999999999999999999; do
		expect_status 2 dstrace record --buffer "$size" -- true
		expect_match err 'takes a size such as'
	done
}

test_bad_cpu_lists() {
	local list

	for list in '' ',' '0,' 0- -1 3-0 0-3,,8 '0 1' 0-99999999999999999999 a; do
		expect_status 2 dstrace record -C "$list"
		expect_match err '^dstrace: -C takes'
	done
}

test_every_json_document_has_a_version() {
	local command words data=$ROOT/tests/fixtures/pt.data

	needs_emulation
	dstrace record -b emu -- true
	for command in info show 'show --calls' hist 'diff dstrace.data dstrace.data'; do
		read -ra words <<<"$command"
		expect_equal "$(dstrace "${words[@]}" --format json | jq .version)" 1
	done
	expect_equal "$(dstrace run -b emu --format json -- true 2>&1 | jq .version)" 1
	dstrace show -i "$data" --packets --format json >document
	expect_equal "$(jq .version document)" 1
	jq -r '.packets | to_entries[] | "\(.key) \(.value)"' document >counts
	dstrace show -i "$data" --packets --format raw >wanted
	expect_same_file counts wanted
}

test_a_name_cannot_add_a_line_to_a_message() {
	needs_emulation
	cp "$CRASH" $'a\ndstrace: ok'
	expect_status 139 dstrace run -b emu -- $'./a\ndstrace: ok'
	expect_match err '^dstrace: thread [0-9]+ \(a\\x0adstrace: ok\) was killed'
	expect_match err 'crash\.c:[0-9]+ .*-> \?\? 0x414141414141'
}

test_no_color() {
	local command

	needs_emulation
	build_sample sample
	record_all_branches sample
	for command in 'show --no-pager' 'diff --no-pager dstrace.data dstrace.data' \
		"run -b emu -- '$CRASH'"; do
		NO_COLOR=1 TERM=xterm script -qc "dstrace $command" /dev/null </dev/null >plain
		expect_match plain 'branch|->'
		expect_no_match plain $'\e\\[[0-9;]*m'
	done
	NO_COLOR='' TERM=xterm script -qc "dstrace $command" /dev/null </dev/null >colored
	expect_match colored $'\e\\[[0-9;]*m'
}

test_paths_with_spaces_and_accents() {
	local folder='mes données' data='mes données/été 1.data'

	needs_emulation
	mkdir "$folder"
	cp "$FIXTURES/sample.c" "$folder/à lire.c"
	gcc -g "$PWD/$folder/à lire.c" -o "$folder/ça va"
	export TMPDIR=$PWD/$folder
	dstrace record -b emu -o "$data" -- "$folder/ça va" 9 || [[ -s $data ]]
	zstd -q "$data"
	expect_status 0 dstrace show -i "$data.zst" --function triangle --source
	expect_match out 'à lire\.c:[0-9]+'
	expect_match out 'thread [0-9]+ \(ça va\)'
	expect_status 0 dstrace hist -i "$data" --object 'ça va'
	expect_match out triangle
	expect_status 0 dstrace export -i "$data" --format lcov -o "$folder/résumé 1.info"
	expect_match "$folder/résumé 1.info" "^SF:.*/$folder/à lire.c$"
	expect_status 0 dstrace diff "$data" "$data.zst"
}

# shellcheck disable=SC2002 # it has to be a pipe
test_standard_input() {
	local words command

	build_sample sample
	record_all_branches sample
	for command in 'show --format raw' 'hist --by edge' 'export --format folded -o -'; do
		read -ra words <<<"$command"
		dstrace "${words[@]}" >wanted
		cat dstrace.data | dstrace "${words[@]}" -i - >piped
		expect_same_file piped wanted
		dstrace "${words[@]}" -i - <dstrace.data >redirected
		expect_same_file redirected wanted
	done
	dstrace "${words[@]}" -i <(cat dstrace.data) >substituted
	expect_same_file substituted wanted
	cat dstrace.data | expect_status 0 dstrace diff - dstrace.data
	expect_status 2 dstrace diff - -
	# shellcheck disable=SC2094 # to be refused
	expect_status 2 dstrace export --format folded -i - -o dstrace.data <dstrace.data
	[[ ! -e - ]] || fail "there is a file named -"
}

test_standard_output() {
	needs_emulation
	dstrace record -b emu -o - -- sh -c 'echo spoken' 2>said | cat >sent.data
	expect_match said '^spoken$'
	expect_match said 'wrote [0-9]+ branches .* to standard output'
	dstrace show -i sent.data --format raw >ours
	perf_branches sent.data be | grep -v ' 0x0$' >theirs
	expect_same_file ours theirs

	expect_status 139 dstrace run -b emu -o - -- "$CRASH"
	expect_match err 'crash\.c:.*-> .*0x414141414141'
	dstrace show -i out --last 1 | grep -q 0x414141414141

	dstrace record -b emu -o - -- true >/dev/full 2>err && fail "a full disk went unseen"
	expect_match err 'cannot write the output: No space'
	script -qc 'dstrace record -o - -- true' /dev/null </dev/null >screen
	expect_match screen 'a recording is binary'
	[[ ! -e - && ! -e dstrace.data ]] || fail "a file was written"
}

# As /dev/stdout is one while standard output is closed.
test_export_keeps_a_link_to_nothing() {
	needs_emulation
	dstrace record -b emu -- "$CRASH" || (($? == 139))
	ln -s nothing link
	expect_status 1 dstrace export --format lcov -o link
	expect_match err 'cannot write link: it is a symbolic link to nothing'
	[[ -L link ]]
}

test_export_to_dev_stdout_keeps_what_is_there() {
	needs_emulation
	dstrace record -b emu -- "$CRASH" || (($? == 139))
	{ echo before && dstrace export --format lcov && echo after; } >wanted
	{ echo before && dstrace export --format lcov -o /dev/stdout && echo after; } >got
	expect_same_file got wanted
}

test_gdb_says_why_it_cannot_trace() {
	[[ ! -e /dev/dstrace ]] || skip "the module is loaded"
	expect_status 1 gdb -nx -batch -x "$ROOT/tools/gdb/dstrace-gdb.py" -ex 'dstrace start'
	expect_match err '^dstrace: the dstrace module is not loaded'
	expect_no_match err Python
}

run_tests "$@"
