// SPDX-License-Identifier: GPL-2.0
/* Copying a block's instructions into the cache. */
#include "cache/translate.h"
#include "base/notes.h"
#include "cache/assemble.h"
#include "cache/rseq.h"

/* A check stops at a conditional branch once it has this many bytes, since the rest may not run. */
#define WORTHWHILE_CHECK 32

static const uint8_t *bytes_of(const struct place *place, const struct insn *insn)
{
	return place->block->bytes + insn->offset;
}

/* Returns where the copy begins. */
static uint8_t *copy(const struct place *place, const struct insn *insn)
{
	return memcpy(zone_take(CODE, insn->length), bytes_of(place, insn), 16);
}

/* The same instruction with the address in the place of RIP: a ModRM for a SIB, and a SIB for none.
 */
static void put_absolute(const struct place *place, const struct insn *insn)
{
	const uint8_t *bytes = bytes_of(place, insn);
	size_t rest = insn->length - insn->modrm - 5;

	memcpy(zone_take(CODE, insn->modrm), bytes, 16);
	put(CODE, ((bytes[insn->modrm] & 0x38) | RSP) | 0x25 << 8 | insn->operand << 16, 6);
	memcpy(zone_take(CODE, rest), bytes + insn->modrm + 5, 4);
}

/* No instruction with a ModRM implies RSI or RDI, and none that names both implies RBX. */
static unsigned int choose_base(const struct insn *insn)
{
	static const uint8_t choices[] = { RSI, RDI, RBX };
	size_t i = 0;

	while (choices[i] == (insn->reg & 7) || choices[i] == (insn->vvvv & 7))
		i++;
	return insn->rex_b << 3 | choices[i];
}

/* The cache is too far from the program for RIP to reach its data, so a register takes that role.
 */
static void put_rip_relative(const struct place *place, const struct insn *insn)
{
	uint64_t next = place->pc + insn->length;
	bool is_own_base =
		insn->sets_reg && (insn->reg & 7) != RSP && insn->reg >> 3 == insn->rex_b;
	unsigned int base = is_own_base ? insn->reg : choose_base(insn);
	uint8_t *modrm;

	point_before(place, 0);
	if (insn->sets_reg && insn->opcode == OP_LEA) {
		put_constant(insn->reg, insn->rex_w && !insn->short_address
						? (uint64_t)insn->operand
						: (uint32_t)insn->operand);
		return;
	}
	if ((uint64_t)insn->operand <= INT32_MAX && !insn->rex_x && insn->length < 15) {
		rseq_guard(place, 0, insn->length + 1);
		put_absolute(place, insn);
		return;
	}
	put_save(base, SLOT_SCRATCH);
	point_before(place, SCRATCH(base));
	put_constant(base, next);
	rseq_guard(place, SCRATCH(base), insn->length);
	modrm = copy(place, insn) + insn->modrm;
	*modrm = 0x80 | (*modrm & 0x38) | (base & 7);
	if (is_own_base)
		return;
	point_add(next, pass_tag(place->not_taken), place->state | SCRATCH(base));
	put_restore(base, SLOT_SCRATCH);
}

/* Compares @size bytes of the program's code, from @place->pc on, with those that were translated.
 */
static void put_check(const struct place *place, size_t size, uint32_t number)
{
	const uint16_t saved = SCRATCH(RAX) | RCX_SAVED, busy = saved | FLAGS_IN_AX;
	const uint8_t *bytes = place->block->bytes + (place->pc - place->block->start);
	struct point point = { place->pc, number, pass_tag(place->not_taken), place->state | busy };
	uint8_t *stale = exit_add((struct exit){ .point = point, .kind = EXIT_STALE });
	size_t width = size < 4 || place->block->aligned ? 1 : 4;

	point_before(place, 0);
	put_save(RAX, SLOT_SCRATCH);
	put_save(RCX, SLOT_RCX);
	point_before(place, saved);
	put(CODE, 0xc0900f9f, 4); /* LAHF; SETO AL */
	point_before(place, busy);
	put_constant(RCX, place->pc);
	for (size_t done = 0; done < size; done += width) {
		size_t at = done + width > size ? size - width : done;
		uint32_t expected;

		memcpy(&expected, bytes + at, sizeof(expected));
		/* CMP [RCX + at], expected; JNE stale */
		put_op(CODE, false, width == 1 ? 0x80 : 0x81, at <= INT8_MAX ? 1 : 2, 7, RCX);
		put(CODE, at, at <= INT8_MAX ? 1 : 4);
		put(CODE, expected, width);
		put(CODE, 0x850f, 2);
		put_displacement(CODE, stale);
	}
	put(CODE, 0x9e813c, 3); /* CMP AL, -127, which overflows if AL is 1; SAHF */
	point_before(place, saved);
	put_restore(RAX, SLOT_SCRATCH);
	put_restore(RCX, SLOT_RCX);
}

/* How far the code can be trusted once it has been checked at instruction @first. */
static size_t end_of_check(const struct block *block, size_t first)
{
	for (size_t i = first;; i++) {
		const struct insn *insn = &block->insns[i];

		if (i + 1 == block->count || insn->may_write_code ||
		    (insn->kind != INSN_PLAIN &&
		     insn->offset - block->insns[first].offset >= WORTHWHILE_CHECK))
			return insn->offset + insn->length;
	}
}

static bool needs_stolen(const struct place *place, const struct insn *insn)
{
	if (rseq_abort_address(place->pc))
		return true;
	if (insn->kind == INSN_PLAIN && insn->rip_relative && choose_base(insn) == R11)
		return true;
	return insn->uses_stolen && (insn->kind == INSN_PLAIN || insn->kind == INSN_INDIRECT_JUMP ||
				     insn->kind == INSN_INDIRECT_CALL);
}

void translate_block(const struct block *block, uint32_t number)
{
	struct place place = { block, block->start, 0, STOLEN_SAVED };
	uint8_t *end_of_copies = NULL;
	size_t trusted = 0;

	for (size_t i = 0; i < block->count; place.pc += block->insns[i++].length) {
		const struct insn *insn = &block->insns[i];

		if (block->checked && insn->offset == trusted) {
			trusted = end_of_check(block, i);
			put_check(&place, trusted - insn->offset, number);
		}
		if (place.state && needs_stolen(&place, insn)) {
			point_before(&place, 0);
			put_restore(STOLEN, SLOT_STOLEN);
			place.state = 0;
		}
		if (insn->kind != INSN_PLAIN) {
			put_branch(&place, insn);
		} else if (insn->rip_relative) {
			put_rip_relative(&place, insn);
		} else {
			rseq_guard(&place, 0, insn->length);
			if (CODE->next != end_of_copies)
				point_before(&place, PC_MOVES);
			end_of_copies = copy(&place, insn) + insn->length;
		}
	}
	if (block->insns[block->count - 1].kind < INSN_JUMP)
		put_pass(&place);
}
