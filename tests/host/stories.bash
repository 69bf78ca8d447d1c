# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Long recordings with no pattern, for the tests of compression and of damage. Each function writes
# dstrace.data, with any further lines of a script for compose.c at the end.

# Two threads take turns in ./sample, with a gap and a jump to NULL on the way.
long_bts() {
	[[ -e sample ]] || build_sample sample -no-pie
	{
		printf 'task 10 10 0\nexec sample\n%s\ntask 10 11 1\nfork 10 10\n' "$(map_line sample)"
		branch_lines sample | awk 'BEGIN { srand(1) } { line[n++] = $0 } END {
			for (turn = 0; turn < 8; turn++) {
				print "task 10", 10 + turn % 2, turn % 2 "\ntime", 1000000 * (turn + 1)
				for (i = 0; i < 6000; i++) print line[int(rand() * n)]
				if (turn == 2) print "gap overflow 7"
				if (turn == 3) print "0x401000 0x0\n0x0 0x0"
			} }'
		printf '%s\n' "$@" | grep . || :
	} | compose
}

# A conditional branch to itself, taken at random. With SAVED set, the code is in the recording.
long_pt() {
	local start

	printf '.globl _start\n_start: jnz _start\njmp _start\n' >spin.s
	gcc -nostdlib -static -Wl,--build-id spin.s -o spin
	start=$(address_of spin _start)
	objcopy -O binary -j .text spin spin.text
	python3 - "$start" >packets <<-'END'
		import random, sys
		random.seed(1)
		psb = b"\x02\x82" * 8 + b"\x99\x01\xdd" + int(sys.argv[1], 16).to_bytes(8, "little") + b"\x02\x23"
		for _ in range(100):
		    sys.stdout.buffer.write(psb + bytes(random.choices(b"\x04\x06\x0e", k=3000)))
	END
	{
		printf 'task 10 10 0\nexec spin\n'
		if [[ ${SAVED-} ]]; then
			printf 'map %s 4096 0\ncode %s spin.text\n' "$start" "$start"
		else
			map_line spin
		fi
		printf '%s\n' 'time 2000' 'pt 200000 packets' "$@"
	} | compose_pt
}

# spoil FILE OFFSET: changes one byte.
spoil() {
	local byte

	byte=$(od -An -tu1 -j "$2" -N 1 "$1")
	printf '%b' "\\x$(printf %x $((byte ^ 4)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
