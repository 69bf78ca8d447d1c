// SPDX-License-Identifier: GPL-2.0
/* Nothing here touches the flags: LEA adds, and JRCXZ tests. */
#include "cache/branches.h"
#include "base/notes.h"
#include "cache/assemble.h"

void point_before(const struct place *place, uint16_t state)
{
	point_add(place->pc, pass_tag(place->not_taken), place->state | state);
}

static uint16_t tag_of(const struct place *place, enum event_kind kind, unsigned int distance)
{
	return event_tag(kind, !space.wide, place->not_taken, distance);
}

/* Returns the byte for land_at(). */
static uint8_t *put_jrcxz(void)
{
	put(CODE, OP_JRCXZ, 2);
	return CODE->next - 1;
}

static void land_at(uint8_t *displacement, const uint8_t *target)
{
	*displacement = target - (displacement + 1);
}

/* From here the branch counts as taken. The stolen register gets the index back, if it has to. */
static void begin_event(uint64_t target, uint16_t tag, uint16_t state)
{
	point_add(target, tag, state);
	if (state & STOLEN_SAVED)
		return;
	put_save(STOLEN, SLOT_STOLEN);
	point_add(target, tag, state | STOLEN_SAVED);
	put_slot_op(CODE, true, space.wide ? OP_MOVSXD : OP_LOAD, STOLEN, SLOT_INDEX);
}

static void put_event_part(unsigned int offset, uint32_t value, size_t size)
{
	put_segment(CODE);
	if (size == 2)
		put(CODE, PREFIX_OPERAND, 1);
	put_op(CODE, false, OP_STORE_CONSTANT, offset != 0, 0, STOLEN);
	put(CODE, offset, offset != 0);
	put(CODE, value, size);
}

static void commit_event(void)
{
	put_op(CODE, true, OP_LEA, 1, STOLEN, STOLEN);
	put(CODE, sizeof(uint64_t), 1);
	put_slot_op(CODE, false, OP_STORE, STOLEN, SLOT_INDEX);
}

/* Returns the displacement of the branch for a full step. */
static uint8_t *put_event(uint64_t target, uint16_t tag, uint16_t state)
{
	uint64_t event = make_event(tag, target);
	uint8_t *if_full;

	begin_event(target, tag, state);
	put_event_part(0, event, 4);
	put_event_part(4, event >> 32, 4);
	commit_event();
	point_add(target, pass_tag(0), STOLEN_SAVED);
	put_op(CODE, true, OP_XCHG, 3, STOLEN, RCX);
	point_add(target, pass_tag(0), STOLEN_SAVED | RCX_SWAPPED);
	if_full = put_jrcxz();
	put_op(CODE, true, OP_XCHG, 3, STOLEN, RCX);
	point_add(target, pass_tag(0), STOLEN_SAVED);
	return if_full;
}

static uint8_t *put_full(uint64_t target)
{
	uint8_t *code = CODE->next;

	point_add(target, pass_tag(0), STOLEN_SAVED | RCX_SWAPPED);
	put_jump(CODE, exit_shared(EXIT_FULL));
	return code;
}

/* The displacement of a branch whose opcode has just been written. */
static void put_link(enum exit_kind kind, uint64_t target, uint16_t tag, uint16_t state)
{
	struct exit exit = { .point = { target, zone_used(CODE), tag, state }, .kind = kind };

	put_displacement(CODE, exit_add(exit));
}

static void put_direct(uint64_t target, uint16_t tag, uint16_t state)
{
	uint8_t *if_full = put_event(target, tag, state);

	align_patch(1, 4);
	put(CODE, OP_JUMP, 1);
	put_link(EXIT_JUMP, target, pass_tag(0), STOLEN_SAVED);
	land_at(if_full, put_full(target));
}

void put_pass(const struct place *place)
{
	put_direct(place->pc, pass_tag(place->not_taken), place->state);
}

uint8_t *put_taken(const struct exit *exit)
{
	const struct point *point = &exit->point;
	uint8_t *full = put_full(point->pc), *entry = CODE->next;

	land_at(put_event(point->pc, point->tag, point->state), full);
	return entry;
}

static void put_conditional(struct place *place, const struct insn *insn)
{
	point_before(place, 0);
	align_patch(2, 4);
	put(CODE, 0x800f | (insn->opcode & 0xf) << 8, 2);
	put_link(EXIT_TAKEN, insn->operand, tag_of(place, EVENT_TAKEN, 0), place->state);
	place->not_taken++;
}

/* LOOP +2; JMP +5; JMP taken */
static void put_loop(struct place *place, const struct insn *insn)
{
	uint16_t tag = tag_of(place, EVENT_TAKEN, 0);

	point_before(place, 0);
	align_patch(insn->short_address + 5, 4);
	put(CODE, PREFIX_ADDRESS, insn->short_address);
	put(CODE, insn->opcode | 2 << 8, 2);
	point_add(place->pc + insn->length, pass_tag(++place->not_taken), place->state);
	put(CODE, 0xeb | JUMP_SIZE << 8, 2);
	point_add(insn->operand, tag, place->state);
	put(CODE, OP_JUMP, 1);
	put_link(EXIT_TAKEN, insn->operand, tag, place->state);
}

/* One instruction, so that it faults as the CALL would. */
static void put_push(uint64_t address)
{
	uint64_t *literal;

	if (!space.wide || address <= INT32_MAX) {
		put(CODE, 0x68 | address << 8, 5);
		return;
	}
	literal = zone_take(&zones[ZONE_LITERALS], sizeof(*literal));
	*literal = address;
	put(CODE, 0x35ff, 2);
	put_displacement(CODE, literal);
}

static void put_call(const struct place *place, const struct insn *insn)
{
	uint64_t next = place->pc + insn->length;
	unsigned int end = insn->offset + insn->length;
	uint16_t tag =
		tag_of(place, EVENT_CALL, end + (insn->length == CALL_SIZE ? 0 : PREFIXED_CALL));

	point_before(place, 0);
	put_push(next);
	put_direct(insn->operand,
		   (uint64_t)insn->operand == next ? tag_of(place, EVENT_JUMP, insn->offset) : tag,
		   place->state);
}

/* The operand of the indirect branch becomes that of a MOV. */
static void load_operand(const struct place *place, const struct insn *insn)
{
	const uint8_t *bytes = place->block->bytes + insn->offset;
	size_t rest = insn->length - insn->modrm - 1;

	if (insn->rip_relative)
		put_constant(TARGET, insn->operand);
	put(CODE, insn->segment, insn->segment != 0);
	put(CODE, PREFIX_ADDRESS, insn->short_address);
	if (insn->rip_relative) {
		put_op(CODE, true, OP_LOAD, 0, TARGET, TARGET);
		return;
	}
	put(CODE, 0x48 | TARGET >> 3 << 2 | insn->rex_x << 1 | insn->rex_b, space.wide);
	put(CODE, OP_LOAD | ((bytes[insn->modrm] & 0xc7) | (TARGET & 7) << 3) << 8, 2);
	memcpy(zone_take(CODE, rest), bytes + insn->modrm + 1, rest);
}

static void load_return_address(const struct insn *insn)
{
	if (!insn->operand) {
		put_rex(CODE, false, 0, TARGET);
		put(CODE, 0x58 | (TARGET & 7), 1);
		return;
	}
	put_op(CODE, true, OP_LOAD, 0, TARGET, RSP);
	put(CODE, 0x24, 1);
	put_op(CODE, true, OP_LEA, 2, RSP, RSP);
	put(CODE, 0x24 | (insn->operand + (space.wide ? 8 : 4)) << 8, 5);
}

/* The table has the newest landing for each value of a target's low 16 bits, or 0. */
static void put_lookup(void)
{
	const uint16_t state = STOLEN_SAVED | SCRATCH(TARGET) | PC_IN_SCRATCH;
	uint8_t *if_full, *if_empty;

	point_add(0, pass_tag(0), state);
	put_save(RCX, SLOT_RCX);
	point_add(0, pass_tag(0), state | RCX_SAVED);
	put_op(CODE, true, OP_LOAD, 3, RCX, STOLEN);
	if_full = put_jrcxz();

	/* MOV RCX, table / 8; MOV CX, target; MOV RCX, [RCX * 8] */
	put_constant(RCX, (uintptr_t)zones[ZONE_TABLE].base / 8);
	put(CODE, PREFIX_OPERAND, 1);
	put_op(CODE, false, OP_LOAD, 3, RCX, TARGET);
	put_op(CODE, true, OP_LOAD, 0, RCX, RSP);
	put(CODE, 0xcd, 5);
	if_empty = put_jrcxz();
	put_op(CODE, false, 0xff, 3, 4, RCX);

	land_at(if_full, CODE->next);
	land_at(if_empty, CODE->next);
	put_jump(CODE, exit_shared(EXIT_LOOKUP));
}

static void put_indirect(const struct place *place, const struct insn *insn, enum event_kind kind)
{
	uint16_t tag = tag_of(place, kind, insn->offset + insn->length);

	point_before(place, 0);
	put_save(TARGET, SLOT_SCRATCH);
	point_before(place, SCRATCH(TARGET));
	if (kind == EVENT_RETURN)
		load_return_address(insn);
	else
		load_operand(place, insn);
	if (kind == EVENT_INDIRECT_CALL)
		put_push(place->pc + insn->length);

	begin_event(0, tag, place->state | SCRATCH(TARGET) | PC_IN_SCRATCH);
	put_segment(CODE);
	put_op(CODE, true, OP_STORE, 0, TARGET, STOLEN);
	if (space.wide)
		put_event_part(6, tag, 2);
	else
		put_event_part(4, tag << 16, 4);
	commit_event();
	put_lookup();
}

uint8_t *put_landing(uint64_t pc, const uint8_t *otherwise)
{
	uint8_t *entry = CODE->next;

	point_add(0, pass_tag(0), STOLEN_SAVED | RCX_SAVED | SCRATCH(TARGET) | PC_IN_SCRATCH);
	/* MOV RCX, -pc; LEA RCX, [target + RCX] */
	put_constant(RCX, guest_word(-pc));
	put_rex(CODE, true, 0, TARGET);
	put(CODE, OP_LEA | 0x0c << 8 | (RCX << 3 | (TARGET & 7)) << 16, 3);
	put(CODE, OP_JRCXZ | JUMP_SIZE << 8, 2);
	put_jump(CODE, otherwise);
	put_restore(RCX, SLOT_RCX);
	put_restore(TARGET, SLOT_SCRATCH);
	point_add(pc, pass_tag(0), STOLEN_SAVED);
	return entry;
}

static void put_trap(const struct place *place, const struct insn *insn, enum exit_kind kind)
{
	struct point point = { place->pc, 0, pass_tag(place->not_taken), place->state };

	point_before(place, 0);
	put_jump(CODE, exit_add((struct exit){ point, kind, insn->length }));
}

void put_branch(struct place *place, const struct insn *insn)
{
	switch (insn->kind) {
	case INSN_CONDITIONAL:
		put_conditional(place, insn);
		break;
	case INSN_LOOP:
		put_loop(place, insn);
		break;
	case INSN_JUMP:
		put_direct(insn->operand, tag_of(place, EVENT_JUMP, insn->offset), place->state);
		break;
	case INSN_CALL:
		put_call(place, insn);
		break;
	case INSN_INDIRECT_JUMP:
		put_indirect(place, insn, EVENT_INDIRECT_JUMP);
		break;
	case INSN_INDIRECT_CALL:
		put_indirect(place, insn, EVENT_INDIRECT_CALL);
		break;
	case INSN_RETURN:
		put_indirect(place, insn, EVENT_RETURN);
		break;
	default:
		put_trap(place, insn, EXIT_SYSCALL + (insn->kind - INSN_SYSCALL));
	}
}
