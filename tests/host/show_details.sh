#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What show adds on request, judged by binutils; its filters; and its ways at a terminal.

# shellcheck source=tests/host/calls.bash
. "$(dirname "$0")/calls.bash"

# record_names SYMBOL...: a recording with a branch to a function of each name.
record_names() {
	local symbol

	for symbol; do
		printf '.type "%s", @function\n"%s": ret\n.size "%s", 1\n' "$symbol" "$symbol" "$symbol"
	done >names.s
	gcc -shared -nostdlib names.s -o names.so
	{
		printf 'task 10 10 0\nexec names\n'
		map_line names.so
		nm -n names.so | awk '$2 == "t" { print "0x" $1, "0x" $1 }'
	} | compose
}

test_demangling() {
	# shellcheck disable=SC2016 # Rust's own escapes
	local symbols=(_ZN4shop4failIiEEvT_ _ZNKSt6vectorIiSaIiEE4sizeEv _ZN4shop7attemptEv.cold
		'_ZN4core3ptr42drop_in_place$LT$alloc..string..String$GT$17h0123456789abcdefE'
		_RNvNtCs1234_7mycrate3foo3bar _RINvCs1234_7mycrate3maxmEB2_ _Znot_mangled plain)

	record_names "${symbols[@]}"
	query .to.function >got
	c++filt --no-verbose "${symbols[@]}" >wanted
	expect_same_file got wanted
	expect_line got 'core::ptr::drop_in_place<alloc::string::String>'
	expect_line got 'mycrate::max::<u32>'
	expect_equal "$(query '.to.symbol // .to.function')" "$(printf '%s\n' "${symbols[@]}")"
}

test_a_symbol_that_expands_without_end() {
	local symbol=_Z1f1AIiiE part

	for part in {0..9} {A..Z}; do
		symbol+=S_IS${part}_S${part}_E
	done
	record_names "$symbol"
	expect_equal "$(query '.to.function | [length, .[:12]] | join(" ")')" '4096 f(A<int, int'
}

test_inlined_calls() {
	printf '%s\n' '#include <algorithm>' 'int v[99];' \
		'int main(int n, char **) { std::make_heap(v, v + n, [](int a, int b) { return a % 7 < b; }); }' >heap.cc
	g++ -O2 -g heap.cc -o heap
	record_all_branches heap
	query '.from | select(.inlined) | [.address, (.inlined[] | "\(.call_file | sub(".*/"; "")):\(.call_line)")] | join(" ")' \
		--inlined >got
	query .from.address | addr2line -ais -e heap | sed 's/ (discrim.*//;s/^0x0*/0x/' |
		awk '/^0x/ { if (n > 1) print line; line = $0; n = 0; next } n++ { line = line " " $0 }
			END { if (n > 1) print line }' >wanted
	expect_same_file got wanted
	expect_match got ':[0-9]+ .*:[0-9]+ .*:[0-9]+'
	expect_match <(dstrace show --inlined) '^      from .*__make_heap.*, inlined at stl_heap\.h:[0-9]+$'
}

test_source_and_instructions() {
	record_crash -- "$JOURNEY" tail
	dstrace show --function step --asm --source >shown
	expect_match shown "^      journey\\.c:$(grep -n -m 1 'sink++' "$FIXTURES/journey.c" | cut -d: -f1)  sink\\+\\+;\$"
	sed -n '/-> step /,$p' shown | sed -En 's/^ +0x[0-9a-f]*([0-9a-f]{3})  ([a-z]+).*/\1 \2/p' >got
	objdump -M intel --no-show-raw-insn --disassemble=step "$JOURNEY" |
		sed -En 's/^ +[0-9a-f]*([0-9a-f]{3}):\t([a-z]+).*/\1 \2/p' >wanted
	expect_same_file got wanted
}

test_missing_source() {
	export DSTRACE_CACHE=off
	cp "$FIXTURES/sample.c" .
	gcc -g sample.c -o sample
	record_all_branches sample
	rm sample.c
	expect_status 0 dstrace show --source
	expect_equal "$(grep -c 'cannot read .*sample.c' err)" 1
	expect_match out '^      sample\.c:[0-9]+$'
}

# The map is named after this test's own process, so it is nobody else's.
record_jit() {
	MAP=/tmp/perf-$BASHPID.map
	trap 'rm -f "$MAP"' EXIT
	compose <<-END
		task $BASHPID $BASHPID 0
		exec jit
		map 0x7000000 0x1000 0 //anon
		0x7000010 0x7000a00
		0x7000a04 0x7000f00
	END
}

test_jit_map() {
	local form

	record_jit
	for form in '7000000 20 first one\n7000a00 1f second\n' '7000a00 1f second\r\n7000000 20 first one\r\n' \
		'\xef\xbb\xbf0x7000000 0x20 first one\n\n \n0X7000A00\t1F\tsecond ' \
		'7000000 20 first one\r7000a00 1f second\r'; do
		printf '%b' "$form" >"$MAP"
		expect_status 0 dstrace show
		expect_equal "$(<err)" ''
		expect_equal "$(query '"\(.from.function)+\(.from.function_offset) \(.to.function)"' | xargs)" \
			'first one+0x10 second second+0x4 null'
	done
	printf '7000000 20 first\n7000a00 zz second\n' >"$MAP"
	expect_status 0 dstrace show
	expect_match err "line 2 of $MAP is not"
	expect_match out '^  first\+0x10 '
	rm "$MAP" && mkfifo "$MAP"
	expect_status 0 dstrace show
	expect_match err 'is not a plain file'
}

test_hostile_names_stay_text() {
	needs protoc
	record_jit
	printf '7000000 20 a;b <x> "\033[2J\xff\n7000a00 1f second\n' >"$MAP"
	expect_equal "$(dstrace export --format folded | head -n 1)" 'jit;a:b <x> "\x1b[2J\xff 1'
	dstrace export --format folded | "$ROOT/scripts/flame-graph" >picture
	expect_match picture 'a:b &lt;x&gt; '
	dstrace export --format perfetto | protoc --decode_raw >fields
	expect_line fields '      2: "a;b <x> \"\\x1b[2J\\xff"'
	expect_no_match <(dstrace show --calls; dstrace show --stack) $'\033'
	expect_equal "$(paths --function "a*" | tail -n 1 | head -c 7)" 'a;b <x>'
}

test_filters() {
	local tid

	needs_emulation
	expect_status 0 dstrace record -b emu -- "$PROGRAMS/threads"
	tid=$(dstrace show --last 1 --format json | jq '.threads[1].tid')
	dstrace show --format raw | grep "^$tid " >wanted
	dstrace show --format raw --tid "$tid" >got
	expect_same_file got wanted
	expect_status 1 dstrace show --tid 1
	expect_match err 'has no thread 1;'

	record_crash -- "$JOURNEY" tail
	query 'select([.from, .to][].function // "" | startswith("tail_")) | .from.address' | uniq >wanted
	query .from.address --function 'tail_*' >got
	expect_same_file got wanted
	query 'select(any(.from, .to; .object // "" | endswith("/libc.so.6"))) | .to.address' >wanted
	query .to.address --object libc.so.6 >got
	expect_same_file got wanted
	expect_status 0 dstrace show --function tail
	expect_match err 'nothing in the trace matches'
}

test_lost_mappings_put_later_names_in_doubt() {
	local options

	printf '%s\n' 'task 10 11 0' '0x1 0x2' 'task 10 10 0' 'gap log-full 0' 'task 10 11 0' '0x3 0x4' '0x5 0x6' | compose
	for options in '' '--last 1' --fold --calls --stack; do
		# shellcheck disable=SC2086 # several words
		dstrace show --tid 11 $options >shown
		expect_equal "$options $(grep -c 'names below may be wrong' shown)" "$options 1"
	done
	expect_equal "$(query .mappings_lost | xargs)" 'null true true'
	expect_match <(dstrace hist --tid 11) 'names may be wrong'
}

test_options_that_do_not_go_together() {
	local options

	for options in '--calls --format raw' '--asm --format json' '--depth 2' '--calls --fold' \
		'--color purple' '--tid x' '--packets --calls'; do
		# shellcheck disable=SC2086 # several options
		expect_status 2 dstrace show $options
	done
}

# at_terminal COMMAND: leaves what the terminal got in ./screen.
at_terminal() {
	env -u NO_COLOR -u DSTRACE_PAGER TERM=xterm script -qec "$1" /dev/null </dev/null | tr -d '\r' >screen
}

test_colour_and_pager() {
	build_sample sample
	record_all_branches sample
	dstrace show >plain
	expect_no_match plain $'\033'
	dstrace show --color always >coloured
	expect_match coloured $'\033\\[33mmain'
	sed $'s/\033\\[[0-9;]*m//g' coloured >stripped
	expect_same_file stripped plain

	at_terminal 'PAGER="cat >paged" dstrace show'
	expect_same_file paged coloured
	at_terminal 'PAGER=false NO_COLOR=1 dstrace show --no-pager'
	expect_same_file screen plain
	at_terminal 'PAGER="no-such-pager 2>/dev/null" dstrace show --color never'
	expect_same_file screen plain
}

test_closed_pipe() {
	local command

	record_crash -- "$JOURNEY" deep
	for command in 'show --calls' 'show --asm' 'export --format folded'; do
		# shellcheck disable=SC2086 # several words
		dstrace $command 2>err | head -n 1 >first
		expect_no_match err 'cannot write'
	done
}

run_tests "$@"
