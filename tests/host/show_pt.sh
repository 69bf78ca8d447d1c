#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Decoding Processor Trace: packets written by hand over tests/fixtures/flow.S, and
# recordings from real hardware.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixtures/lib.sh
. "$ROOT/tests/fixtures/lib.sh"

KERNEL=0xffffffff81000000
declare -A AT

# build_flow [BASE [GCC_OPTION...]]: makes ./flow, and notes where its labels are.
build_flow() {
	local address name

	gcc -nostdlib -static -Wl,--build-id "${@:2}" "$FIXTURES/flow.S" -o flow
	while read -r address _ name; do
		printf -v "AT[$name]" '%#x' $((${1:-0} + 0x$address))
	done < <(nm flow)
}

# little_endian BYTES VALUE
little_endian() {
	local i

	for ((i = 0; i < $1; i++)); do
		printf '\\x%02x' $(($2 >> 8 * i & 255))
	done
}

# packets WORD...: each is a packet, with its label or number after a colon.
packets() {
	local -A opcodes=([tip]=0xcd [pge]=0xd1 [leave]=0xc1 [fup]=0xdd)
	local word value

	for word; do
		value=${word#*:}
		value=${AT[$value]:-$value}
		case $word in
		psb) printf '\\x02\\x82%.0s' {1..8} ;;
		end) printf '\\x02\\x23' ;;
		mode) printf '\\x99\\x01' ;;
		pgd) printf '\\x01' ;;
		ovf) printf '\\x02\\xf3' ;;
		pip) printf '\\x02\\x43%s' "$(little_endian 6 2)" ;;
		guest) printf '\\x02\\x43%s' "$(little_endian 6 3)" ;;
		stop) printf '\\x02\\x83' ;;
		bad) printf '\\x02\\xff' ;;
		hex:*) printf '%s' "${value//??/\\x&}" ;;
		tnt:*) little_endian 1 $((2#1${value}0)) ;;
		tsc:*) little_endian 8 $((value << 8 | 0x19)) ;;
		ptw:*) printf '\\x02\\x32%s' "$(little_endian 8 "$value")" ;;
		*) little_endian 1 "${opcodes[${word%:*}]}" && little_endian 8 "$value" ;;
		esac
	done | { IFS= read -r bytes || printf '%b' "$bytes"; }
}

# expect_flow FROM:TO|gap:REASON... compares with the raw lines in ./out.
expect_flow() {
	local item from to

	for item; do
		from=${item%:*} to=${item#*:}
		[[ $from == gap ]] && echo "gap $to 0" || echo "${AT[$from]:-$from} ${AT[$to]:-$to}"
	done >wanted
	cut -d' ' -f2- out >got
	expect_same_file got wanted
}

decode() {
	packets "$@" >trace.pt
	expect_status 0 timeout 60 dstrace show --raw-pt trace.pt --image flow --format raw
}

# record_flow [RTIT_CTL] < MORE_SCRIPT
record_flow() {
	{
		printf 'task 10 10 0\nexec flow\n'
		map_line flow
		cat
	} | compose_pt 1 "$@"
}

START=(psb end mode pge:_start)
ROUND=(call:function function:back back:over)

test_last_branch_to_unmapped_memory() {
	build_flow
	decode "${START[@]}" tnt:11 tip:0x41414141 fup:0x41414141 pgd
	expect_flow 0x0:_start "${ROUND[@]}" over:0x41414141
}

test_deferred_tip() {
	build_flow
	decode "${START[@]}" tnt:1110 tip:_start tip:leave pgd
	expect_flow 0x0:_start "${ROUND[@]}" over:_start call:function function:back over:leave
	# Never past two TNT packets.
	decode "${START[@]}" tnt:111 tnt:0 tip:_start tip:leave pgd
	expect_flow 0x0:_start "${ROUND[@]}" gap:mismatch
}

# As in a retpoline. The return that goes astray uses up its call.
test_compressed_return_after_an_uncompressed_one() {
	build_flow
	decode psb end mode pge:outer tip:function tnt:1 pgd
	expect_flow 0x0:outer outer:thunk thunk:astray astray:function function:done
}

# The guest's addresses are those of code of the host's, whose branches would fit its packets.
test_guest_is_a_gap() {
	local decoder guest=(tnt:11 tip:_start fup:call pgd pge:call tnt:1)

	build_flow
	for decoder in fast libipt; do
		packets psb end mode pge:enter guest tip:_start "${guest[@]}" \
			psb mode fup:back guest end tnt:1 fup:over pip tip:exited pgd >trace.pt
		expect_status 0 dstrace show --raw-pt trace.pt --image flow --format raw --decoder $decoder
		expect_flow 0x0:enter gap:guest exited:leave
	done
	decode psb mode fup:_start guest end "${guest[@]}" fup:back pip tip:exited pgd
	expect_flow gap:guest exited:leave
}

test_endless_loop() {
	build_flow
	decode psb end mode pge:after
	expect_flow 0x0:after
	decode psb end mode pge:after fup:spin pgd
	expect_flow 0x0:after after:spin gap:loop
	decode psb end mode pge:after fup:spin tip:function tip:leave pgd
	expect_flow 0x0:after after:spin gap:loop spin:function function:leave
	decode psb end mode pge:after tnt:1 pgd pge:function tip:leave pgd
	expect_flow 0x0:after gap:mismatch 0x0:function function:leave
}

test_overflow_and_bad_packets() {
	build_flow
	decode "${START[@]}" tnt:1 ovf fup:over tip:leave pgd
	expect_flow 0x0:_start call:function function:back gap:overflow over:leave
	decode "${START[@]}" tnt:11 tip:_start bad tnt:1 psb mode fup:over end tip:leave pgd
	expect_flow 0x0:_start "${ROUND[@]}" over:_start gap:bad-packet over:leave
	decode "${START[@]}" leave:function stop
	expect_flow 0x0:_start call:function gap:stopped
}

test_too_many_waiting_events() {
	build_flow
	decode psb end mode{,,,}{,,,,} pge:_start psb mode fup:over end tip:leave pgd
	expect_flow gap:bad-packet over:leave
}

test_cr3_filter() {
	build_flow
	decode psb end mode pge:switch pgd
	expect_flow 0x0:switch
	decode psb end mode pge:switch pip pgd
	expect_flow 0x0:switch onward:leave
	decode psb end mode pge:function pip tip:switch pgd
	expect_flow 0x0:function function:switch
}

test_gap_in_a_recording() {
	build_flow
	packets "${START[@]}" tnt:11 tip:_start | head -c -3 >first
	packets tnt:1 psb mode fup:over end tip:leave pgd >second
	printf '%s\n' 'pt 99 first' 'gap error 0' 'pt 99 second' | record_flow
	expect_status 0 dstrace show --format raw
	expect_flow 0x0:_start "${ROUND[@]}" gap:error over:leave
	perf_branches dstrace.data be >perf.out
	expect_match perf.out "${AT[over]} ${AT[leave]}"
	expect_equal "$(grep error perf.out | grep -vc 'Lost trace data')" 0
}

test_ptwrite_and_times() {
	build_flow
	packets psb tsc:4000000000 end mode pge:write ptw:0xfeedface12345678 pgd \
		tsc:4000000246 pge:over tip:leave pgd >trace.pt
	echo 'pt 5 trace.pt' | record_flow 0x1400
	dstrace show >text
	expect_match text '^  write .* ptwrite 0xfeedface12345678$'
	expect_match text '-> over .* 2\.000000123 s$'
	expect_equal "$(dstrace show --format json | jq -c '[.items[1] | .type, .payload, .at.function, .time_ns]')" \
		'["ptwrite","0xfeedface12345678","write",2000000000]'
	echo 'pt 5 trace.pt' | record_flow 0
	expect_equal "$(query .time_ns | sort -u)" null
}

test_each_packet_dates_its_own_branch() {
	build_flow
	packets psb tsc:4000000000 end mode pge:_start tsc:4000000020 tnt:11 tsc:4000000040 tip:write \
		tsc:4000000060 ptw:1 tsc:4000000080 pgd >trace.pt
	echo 'pt 5 trace.pt' | record_flow 0x1400
	expect_equal "$(dstrace show --format json | jq -c '[.items[].time_ns - 2000000000]')" \
		'[0,0,10,10,20,30]'
}

test_changed_or_missing_program() {
	export DSTRACE_CACHE=off
	build_flow
	packets "${START[@]}" tnt:11 tip:leave pgd pge:_start tnt:11 >trace.pt
	echo 'pt 99 trace.pt' | record_flow
	build_flow 0 -Wl,--build-id=0x1234
	for cause in 'has changed' 'No such file'; do
		expect_status 0 dstrace show --format raw
		expect_flow 0x0:_start gap:no-code 0x0:_start gap:no-code
		expect_status 0 dstrace show
		expect_match err "/flow.*$cause.*gaps"
		expect_equal "$(wc -l <err)" 1
		rm -f flow
	done
}

# One address holds a jump over one byte, and later over two.
test_generated_code() {
	local map='map 0x7000 4096 0'

	printf '\xeb\x01\x90\x0f\x05' >one
	printf '\xeb\x02\x90\x90\x0f\x05' >two
	packets psb end mode pge:0x7000 pgd >run
	for script in "$map,code 0x7000 one,pt 99 run,$map,code 0x7000 two,task 11 11 0,fork 10 10,pt 99 run" \
		"writable 1,$map,pt 99 run,code 0x7000 one,$map /memfd:jit (deleted),pt 99 run,code 0x7000 two"; do
		tr , '\n' <<<"task 10 10 0,exec jit,$script,$map,pt 99 run" | compose_pt
		dstrace show --format raw 2>err | head -n 4 >out
		expect_flow 0x0:0x7000 0x7000:0x7003 0x0:0x7000 0x7000:0x7004
	done
	tr , '\n' <<<"task 10 10 0,$map,code 0x7000 one,$map,pt 99 run" | compose_pt
	expect_status 0 dstrace show --format raw
	expect_flow 0x0:0x7000 gap:no-code
	expect_match err 'anonymous memory'
}

# rewritten SCRIPT: its lines are joined by commas. "run" enters code at 0x7000, which jumps.
rewritten() {
	local script="task 10 10 0,exec jit,$1"

	printf '\xeb\x01\x90\x0f\x05' >one
	printf '\xeb\x02\x90\x90\x0f\x05' >two
	packets psb end mode pge:0x7000 pgd >packets.pt
	tr , '\n' <<<"${script//run/pt 99 packets.pt}" | compose_pt
	dstrace show --format raw 2>err | sed '/ 0x0 0x7000$/d' >out
}

test_versions_of_code() {
	local map='map 0x7000 4096 0' one=0x7000:0x7003 two=0x7000:0x7004

	rewritten "$map,version 0x7000 one,run,doubt 0x7000 4096,run,version 0x7000 two,run,run"
	expect_flow $one gap:rewritten $two $two
	expect_match <(dstrace hist --by edge 2>&1) '^ *2 .*0x7004'
	# With no warning, it changed at some time since it was last known.
	rewritten "$map,version 0x7000 one,run,version 0x7000 two,run"
	expect_flow gap:rewritten $two
	rewritten "$map,version 0x7000 one,run,$map,run,version 0x7000 two,run"
	expect_flow $one gap:rewritten $two
	rewritten "$map,version 0x7000 one,doubt 0x7005 4,run,doubt 0x7001 1,run"
	expect_flow $one gap:rewritten
	rewritten "$map,version 0x7000 one,doubt 0 0x100000000,run,version 0x7000 two,run,lost 0 0,run"
	expect_flow gap:rewritten $two gap:rewritten
}

test_patched_file() {
	local one=0x7000:0x7003 map

	printf '\xeb\x01\x90\x0f\x05' >one
	gcc -nostdlib -static "$FIXTURES/flow.S" -o flow
	map="map 0x7000 4096 $(stat -c %s flow) $PWD/flow"
	cat one >>flow
	rewritten "$map,run,doubt 0x7000 4096,version 0x7000 two,task 11 11 0,fork 10 10,run,task 10 10 0,run"
	expect_flow $one $one 0x7000:0x7004
	rewritten "$map,doubt 0x7000 4096,version 0x7000 two,doubt 0x7000 4096,gone 0x7000 4096,run"
	expect_flow $one
	rewritten "$map,doubt 0x7000 4096,version 0x7000 two,exec again,$map,run"
	expect_flow $one
	rewritten "$map,run,unlisted 0 0,run,$map,run"
	expect_flow $one gap:no-code $one
}

# With no timestamps from the hardware, too.
test_perf_follows_an_exec() {
	build_flow
	mv flow first
	packets "${START[@]}" tnt:11 tip:leave pgd >before
	printf '.globl _start\n_start: nop\nhop: jmp land\nnop\nland: syscall\n' >second.S
	gcc -nostdlib -static second.S -o second
	packets pge:_start pgd >later
	printf '%s\n' 'task 10 10 0' 'exec first' "$(map_line first)" 'pt 99 before' 'time 2000' \
		'exec second' "$(map_line second)" 'pt 99 later' exit | compose_pt
	expect_status 0 dstrace show --format raw
	expect_flow 0x0:_start "${ROUND[@]}" over:leave 0x0:_start \
		"$(address_of second hop):$(address_of second land)"
	perf_branches dstrace.data be | awk '$3 != "0x0"' >perf.out
	expect_same_file perf.out out
}

test_kernel_code_comes_from_kcore() {
	local kernel

	build_flow $((KERNEL - 0x401000))
	mkdir -p root/proc
	gcc -nostdlib -static -Wl,-Ttext=$KERNEL "$FIXTURES/flow.S" -o root/proc/kcore
	printf '%x T _text\n%x T _etext\n' $KERNEL $((AT[astray] + 1)) >root/proc/kallsyms
	packets "${START[@]}" fup:call tip:function tip:call tnt:11 tip:leave fup:leave pgd >trace.pt
	kernel=$(printf '%s\n' 'kernel root' 'task 10 10 0' 'pt 99 trace.pt')
	compose_pt 3 <<<"$kernel"
	rm root/proc/kcore
	expect_status 0 dstrace show --format raw
	expect_flow call:function function:call "${ROUND[@]}" over:leave
	expect_status 1 compose_pt 3 <<<"$kernel"
	expect_match err 'cannot read /proc/kcore'
}

test_kernel_is_patched_and_loads_code() {
	local script

	build_flow $((KERNEL - 0x401000))
	mkdir -p root/proc
	gcc -nostdlib -static -Wl,-Ttext=$KERNEL "$FIXTURES/flow.S" -o root/proc/kcore
	printf '%x T _text\n%x T old_name\n%x T _etext\n' $KERNEL $((AT[function])) \
		$((AT[astray] + 1)) >root/proc/kallsyms
	packets "${START[@]}" tnt:11 tip:leave fup:leave pgd >trace.pt
	printf '\x90\x0f\x1f\x44\x00\x00\x74\x01\x90\x74\x01\x90\x90\x90\x90\x90\x90\x0f\x05' >patched
	packets "${START[@]}" tnt:10 pgd >later.pt
	script="kernel root,time $((1 << 62)),task 10 10 0,pt 99 trace.pt,task -1 -1 0,doubt ${AT[call]} 5"
	script+=",task 10 10 0,pt 99 trace.pt,task -1 -1 0,version $KERNEL patched,task 10 10 0,pt 99 later.pt"
	tr , '\n' <<<"$script" | compose_pt 3
	expect_status 0 dstrace show --format raw
	expect_flow "${ROUND[@]}" over:leave gap:rewritten back:over
	expect_match <(dstrace show) old_name

	tr , '\n' <<<"$script,loaded ${AT[function]} 4" | compose_pt 3
	expect_match <(dstrace show) old_name
	tr , '\n' <<<"${script/task/loaded ${AT[function]} 4,task}" | compose_pt 3
	expect_no_match <(dstrace show) old_name
	# A patch that came before the copy was complete may be in it.
	tr , '\n' <<<"${script/time */time 1},task 10 10 0,pt 99 trace.pt,task -1 -1 0,doubt ${AT[call]} 5" |
		compose_pt 3
	expect_status 0 dstrace show --format raw
	expect_flow gap:rewritten
}

test_user_code_around_a_missing_kernel() {
	build_flow
	decode "${START[@]}" fup:function "tip:$KERNEL" tnt:0101 "tip:$((KERNEL + 9))" tip:function tnt:11
	expect_flow 0x0:_start call:function "function:$KERNEL" gap:no-code 0x0:function function:back back:over
	expect_match err 'no copy of kernel code'
}

test_image_with_a_base() {
	build_flow $((0x555555554000 - 0x400000))
	decode "${START[@]}" tnt:11
	expect_flow 0x0:_start gap:no-code
	expect_match err 'none of the images'
	expect_status 0 dstrace show --raw-pt trace.pt --image flow@0x555555554000 --format raw --pt-cpu 6/255
	expect_flow 0x0:_start "${ROUND[@]}"
}

# decode_flat IMAGE...: reads ./trace.pt with each decoder.
decode_flat() {
	expect_status 0 dstrace show --raw-pt trace.pt "${@/#/--image=}" --format raw --decoder libipt
	mv out reference
	expect_status 0 dstrace show --raw-pt trace.pt "${@/#/--image=}" --format raw
	expect_same_file out reference
}

test_flat_images() {
	# jmp *%rax; hlt; syscall
	printf '\xff\xe0\xf4\x0f\x05' >code
	packets psb end mode pge:0x1000 tip:0x1003 pgd >trace.pt
	decode_flat code@0x1000
	expect_flow 0x0:0x1000 0x1000:0x1003
	expect_equal "$(cat err)" ''
	expect_status 0 dstrace show --raw-pt trace.pt --image code@1000
	expect_match out 'code.0x3'

	# One instruction lies in two parts, and what follows a part in its file is not code.
	printf '\xcc\xff\xd0\xe0\xf4\x0f\x05' >parts
	decode_flat parts:1-2@0x1000 parts:0x3@0x1001
	expect_flow 0x0:0x1000 0x1000:0x1003
	decode_flat parts:1-2@0x1000
	expect_flow 0x0:0x1000 gap:no-code

	# The later image makes a jump of two NOPs.
	printf '\x90\x90\x90\xeb\x00\x0f\x05' >nops
	packets psb end mode pge:0x1000 tip:0x1005 pgd >trace.pt
	decode_flat nops@0x1000 code:0-2@0x1001
	expect_flow 0x0:0x1000 0x1001:0x1005
}

# The same bytes are a jump of 3 bytes with MODE.Exec 0, and one of 5 with MODE.Exec 2.
test_flat_code_of_16_and_32_bits() {
	printf '\x90\xe9\x04\x00\x00\x00\xf4\xf4\xcd\x80\xcd\x80' >code
	for mode in 0:0x8 2:0xa; do
		{
			packets psb end
			printf '%b' "\\x99\\x0${mode%:*}"
			packets pge:0x1 pgd
		} >trace.pt
		decode_flat code@0
		expect_flow 0x0:0x1 "0x1:${mode#*:}"
	done
}

test_core_file() {
	export DSTRACE_CACHE=off
	build_flow
	packets "${START[@]}" tnt:11 >trace.pt
	# With 0x37 the core has the code; with 0x33, only the file's name and first page.
	for filter in 37 33; do
		(echo 0x$filter >/proc/self/coredump_filter && gdb -q -batch -ex starti -ex "gcore core$filter" flow) >log 2>&1
		expect_status 0 dstrace show --raw-pt trace.pt --image core$filter --format raw
		expect_flow 0x0:_start "${ROUND[@]}"
	done
	build_flow 0 -Wl,--build-id=0x1234
	expect_status 0 dstrace show --raw-pt trace.pt --image core37 --format raw
	expect_flow 0x0:_start "${ROUND[@]}"
	expect_status 0 dstrace show --raw-pt trace.pt --image core33 --format raw
	expect_flow 0x0:_start gap:no-code
	expect_match err 'has changed'
}

# BDM70: a PSB+ has a FUP although tracing is off. Its address must not be the base of the next.
test_errata_follow_the_cpu() {
	build_flow
	{
		packets psb mode "fup:$KERNEL" end
		printf '%b' "\\x51$(little_endian 4 "${AT[function]}")"
		packets tip:leave pgd
	} >trace.pt
	expect_status 0 dstrace show --raw-pt trace.pt --image flow --format raw --pt-cpu 6/61
	expect_flow 0x0:function function:leave
	expect_status 0 dstrace show --raw-pt trace.pt --image flow --format raw
	expect_match out 'gap no-code'
}

# SKL014: a direct call leaves the range, and its TIP.PGD lacks the address.
test_range_left_without_an_address() {
	build_flow
	packets psb end mode pge:start pgd pge:again tnt:1 pgd >trace.pt
	expect_status 0 dstrace show --raw-pt trace.pt --image flow --format raw --pt-cpu 6/94
	expect_flow 0x0:start start:inside inside:outside outside:astray 0x0:again again:finish
}

# decode_code 'ASSEMBLY' 'FROM:TO|gap:REASON...' WORD...: with both decoders, from _start on.
decode_code() {
	local address name decoder wanted

	if [[ $1 != "$(cat flow.S 2>/dev/null)" ]]; then
		echo "$1" >flow.S
		gcc -nostdlib -static -x assembler - -o flow <<<".globl _start; _start: $1"
		while read -r address _ name; do
			printf -v "AT[$name]" '%#x' "0x$address"
		done < <(nm flow)
	fi
	read -ra wanted <<<"$2"
	packets psb mode fup:_start end "${@:3}" >trace.pt
	for decoder in fast libipt; do
		expect_status 0 dstrace show --raw-pt trace.pt --image flow --format raw \
			--decoder $decoder ${CPU:+--pt-cpu "$CPU"}
		expect_flow "${wanted[@]}"
	done
}

HANDLED='nop; here: jz there; ret; there: syscall; after: hlt; handler: iretq'

test_event_trace() {
	local fault=(hex:0253008877665544332211 hex:0213010e) iret=hex:02130200 iret_at=hex:02138200

	decode_code "$HANDLED" 'here:handler handler:here here:there' "${fault[@]}" fup:here \
		hex:9901 tip:handler $iret_at fup:handler hex:9905 tip:here tnt:1 pgd
	decode_code "$HANDLED" '0x0:here here:there' "${fault[@]}" fup:here pgd $iret pge:here tnt:1 pgd
	# The interrupt flag changes. The address of its FUP is the base of the next.
	decode_code "$HANDLED" here:there hex:9905 fup:here tnt:1 pgd
	decode_code "$HANDLED" 'here:there 0x0:0x7000' tnt:1 pgd hex:9905 fup:0x7fff hex:310070
}

test_power_events() {
	local nap=(hex:02c22000000001000000 hex:02220021) wake=hex:02a22201000000

	decode_code "$HANDLED" here:there "${nap[@]}" hex:02e2 fup:here $wake tnt:1 pgd
	decode_code "$HANDLED" 'here:there 0x0:here here:handler' tnt:1 pgd "${nap[@]}" hex:0262 $wake \
		pge:here fup:here tip:handler pgd
	decode_code "$HANDLED" 'gap:overflow 0x0:here here:there' ovf hex:02e2 fup:after pge:here tnt:1 pgd
}

# Outside a block, the first byte of an item is a TNT.
test_blocks_of_pebs_data() {
	local wide=(hex:026301 hex:040282028202820282 hex:5901 hex:0c0101010101010101)

	decode_code "$HANDLED" 'here:there 0x0:here' "${wide[@]}" hex:026388 hex:1402f302f3 hex:02b3 \
		fup:here tnt:1 pgd pge:here "${wide[@]}" hex:0233 hex:04
	expect_equal "$(dstrace show --raw-pt trace.pt --image flow --packets | grep -E '^ *(B.P|TNT) ' | xargs)" \
		'TNT 2 BBP 3 BIP 5 BEP 2'
	decode_code "$HANDLED" 'gap:overflow here:there' hex:026301 ovf fup:here hex:0c
}

test_trigger_tracing() {
	decode_code "$HANDLED" here:there hex:d90001 hex:d940020d02 hex:d9c0010000 fup:here tnt:1 pgd
}

test_new_branch_instructions() {
	local bytes

	# ERETS, ERETU, UIRET, SEAMCALL, SEAMRET, RSM, JMPABS, and a jump through r16.
	for bytes in f20f01ca f30f01ca f30f01ec 660f01cf 660f01cd 0faa d500a10010400000000000 d510ffe0; do
		decode_code ".byte ${bytes//??/0x&,}0xf4; land: syscall" _start:land tip:land pgd
	done
	# CLAC has the bytes of ERETS but for its prefix. Then a call through r31, and its return.
	decode_code 'clac; call: .byte 0xd5, 0x11, 0xff, 0xd7; back: syscall; called: ret' \
		'call:called called:back' tip:called tnt:1 pgd
	expect_status 0 dstrace show --raw-pt trace.pt --image flow --calls
	expect_match out '^ +1 {4}called$'
}

test_errata_of_overflows() {
	# SKD007: the OVF cuts a CYC short. SKD010: no FUP follows it. APL11: a TIP.PGD does.
	decode_code "$HANDLED" 'gap:overflow here:there' hex:f7 ovf fup:here tnt:1 pgd
	decode_code "$HANDLED" 'gap:overflow here:there' ovf tip:here tnt:1 pgd
	decode_code "$HANDLED" 'gap:overflow 0x0:here here:there' ovf pgd pge:here tnt:1 pgd
	# APL12: a FUP follows it though no packets flow.
	decode_code "$HANDLED" 'gap:overflow 0x0:here here:there' ovf fup:after pge:here tnt:1 pgd
}

test_errata_of_some_models() {
	local abort=(hex:9922 fup:there tip:handler pgd) tma=(tsc:9 hex:027301010101ff06) cpu

	for cpu in 6/85 6/173 19/1; do
		CPU=$cpu decode_code "$HANDLED" here:there "${tma[@]}" tnt:1 pgd
	done
	CPU=6/151 decode_code "$HANDLED" gap:bad-packet "${tma[@]}" tnt:1 pgd
	for cpu in 6/204 18/1; do
		CPU=$cpu decode_code "$HANDLED" 'here:there 0x0:here' tnt:1 pgd \
			psb mode "fup:$KERNEL" end hex:5101104000
	done
	CPU=6/61 decode_code "$HANDLED" 'here:there there:handler' tnt:0 "${abort[@]}"
	CPU=6/94 decode_code "$HANDLED" 'gap:mismatch there:handler' tnt:0 "${abort[@]}"
	CPU=6/94 decode_code 'call _start + 0x100000' _start:0x501000 pgd
}

# As a fuzzer's hypervisor records it.
test_guest_alone_is_decoded() {
	build_flow
	decode psb guest end mode pge:_start tnt:11 psb mode fup:over guest end tip:leave pgd
	expect_flow 0x0:_start "${ROUND[@]}" over:leave
}

test_bad_raw_input() {
	build_flow
	packets "${START[@]}" >trace.pt
	echo 'pt 99 trace.pt' | record_flow
	while IFS='|' read -r status message arguments; do
		read -ra arguments <<<"$arguments"
		expect_status "$status" dstrace show "${arguments[@]}"
		expect_match err "$message"
	done <<-'END'
		2|needs the code|--raw-pt trace.pt
		2|go with --raw-pt|--image flow
		2|not both|-i dstrace.data --raw-pt trace.pt --image flow
		2|no hexadecimal base|--raw-pt trace.pt --image flow@here
		2|FAMILY/MODEL|--raw-pt trace.pt --image flow --pt-cpu skylake
		1|no PSB|--raw-pt flow --image flow
		1|Read it with -i|--raw-pt dstrace.data --image flow
		1|no ELF file.*as in @0x|--raw-pt trace.pt --image trace.pt
		1|a part of a file.*as in @0x|--raw-pt trace.pt --image flow:0-10
		1|lies within it|--raw-pt trace.pt --image trace.pt:0-1000@0x1000
		1|past the last address|--raw-pt trace.pt --image trace.pt@0xfffffffffffffffe
		1|no regular file|--raw-pt trace.pt --image .@0x1000
		2|FROM below TO|--raw-pt trace.pt --image flow:10-8@0x1000
	END
}

test_real_recordings() {
	local -A wanted=(
		[intel_pt]='149968 10 10 69516 377248 12039 10 10 149 441 18 16 24 24 2802 24'
		[piped.intel_pt]='144592 10 10 69470 376867 11878 8 8 144 428 16 16 21 21 3050 21'
	)

	[[ -d $SHARED ]] || skip "no recordings from real hardware in $SHARED"
	for name in "${!wanted[@]}"; do
		file=$SHARED/data/perf/perf.data.$name-4.14
		dstrace show -i "$file" --packets | grep -v PAD >counts
		expect_equal "$(awk '{ print $2 }' counts | xargs)" "${wanted[$name]}"
		perf report -D -i - < <(cat "$file") 2>/dev/null >dump || perf report -f -D -i "$file" >dump
		grep -Ev 'bytes|bits' counts | while read -r packet count; do
			expect_equal "$packet $(grep -Ec "^\..* $packet( |$)" dump)" "$packet $count"
		done
		expect_status 0 dstrace show -i "$file"
		expect_match out '^thread [0-9]+ \(echo\) on CPU 3'
		expect_no_match out 'bad-packet|mismatch'
		expect_equal "$(grep -c ld-2.23.so err)" 1
	done
}

run_tests "$@"
