# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Judges what stock perf samples of the program "events", whose counts are known.
# Several test files share this, so that each PEBS format needs no boot of its own.

# shellcheck source=tests/vm/boot.bash
. "$(dirname "${BASH_SOURCE[0]}")/boot.bash"

# sample NAME EVENTS: for in_guest. 30,000 rounds, and every 101st event.
sample() {
	record "$1" -c 100 -m 4M -d -W --intr-regs=ax,bx,cx,r8,r15 -e "$2" events 30000
}
GUEST_FUNCTIONS+=(sample)

# samples NAME EVENT_REGEX FIELDS
samples() {
	perf script -f -i "$GUEST/$1.data" -F "event,$3" | grep -E "^ *$2" | tr -s ' '
}

# expect_count FILE REGEX WANTED [LEEWAY]: perf can lose a sample where it switches tasks.
expect_count() {
	local count leeway=${4-4}

	count=$(grep -Ec "$2" "$1") || true
	((count <= $3 + leeway && count >= $3 - leeway)) || fail "$count samples match '$2', not $3"
}

# expect_instructions NAME exact|next: the IP and RCX of each sample place it 101 instructions
# after the one before.
expect_instructions() {
	objdump -d --no-show-raw-insn "$PROGRAMS/events" |
		sed -n '/<load_hot>:/,/jne/s/^ *\([0-9a-f]*\):.*/\1/p' >round
	samples "$1" instructions ip,iregs | grep 'AX:0xda7a BX:0xb0 .* R8:0x108 R15:0x115' |
		sed -E 's/.* ([0-9a-f]+) ABI.* CX:(0x[0-9a-f]+) .*/\1 \2/' |
		xargs printf '%s %d\n' |
		awk -v after_dec="$([[ $2 == exact ]] && echo 15 || echo 16)" '
			NR == FNR { place[$1] = NR - 1; next }
			{ now = place[$1] - 17 * ($2 + (place[$1] >= after_dec)); print now - last; last = now }
		' round - >gaps
	expect_count gaps . $((30000 * 17 / 101))
	(($(grep -cvx 101 gaps) < 10)) || fail "the gaps are not 101: $(sort gaps | uniq -c)"
}

# expect_branches NAME LABEL
expect_branches() {
	samples "$1" branches ip,sym,symoff >seen
	expect_count seen " $2\+0x0$" 297
}

# expect_loads NAME WARM_LABEL COLD_LABEL: of the load-latency event with ldlat=4.
# Interrupts disturb the caches, and with them which loads are slow.
expect_loads() {
	local warm cold

	warm=$(address_of warm_array) cold=$(address_of cold_array)
	samples "$1" cpu/mem-loads addr,data_src,weight,ip,sym >seen
	expect_count seen " $warm .*LVL L2.* hit\|.*TLB L1 or L2 hit.* 12 [0-9a-f]+ $2$" 149 50
	expect_count seen " $cold .*LVL (Local )?RAM.*TLB L2 miss.* 230 [0-9a-f]+ $3$" 149 50
	expect_count seen . 594 50
}

# expect_stores NAME LABEL
expect_stores() {
	samples "$1" cpu/mem-stores addr,data_src,ip,sym >seen
	expect_count seen " $(address_of stored_variable) .*LVL L1.* hit.* $2$" 297 50
	expect_count seen . 297
}

address_of() {
	nm "$PROGRAMS/events" | sed -n "s/^0*\(.*\) . $1$/\1/p"
}
