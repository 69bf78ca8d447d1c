// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>
#include <stdlib.h>
#include <zlib.h>

#include "runs.h"

#define LONGEST_RUN	    (1 << 20)
#define FIRST_SLOTS	    (1 << 14)
#define NOT_A_VIEW	    UINT32_MAX
#define GAP_MARK	    UINT64_MAX /* in place of the last address */
#define RT_SIGRETURN	    15
#define SIGRETURN_32	    119
#define RT_SIGRETURN_32	    173
#define RESTORER_MOST_STEPS 3

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static size_t read_code(struct runs *runs, uint32_t view, uint64_t address, void *bytes,
			size_t size)
{
	return dstrace_view_read(runs->modules->program->trace, &runs->views.at[view], address,
				 bytes, size);
}

static bool decode(struct runs *runs, uint32_t view, uint64_t address, struct decoded *decoded)
{
	uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
	size_t size = read_code(runs, view, address, bytes, sizeof(bytes));
	ZydisDecoder decoder;

	if (runs->modules->is_32_bit)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(
		ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->insn, decoded->operands));
}

static bool always_branches(const struct decoded *decoded)
{
	const ZydisDecodedInstruction *insn = &decoded->insn;

	/* A call or jump to the next instruction need not be in a trace. */
	if (insn->raw.imm[0].is_relative && !insn->raw.imm[0].value.s)
		return false;
	return insn->mnemonic == ZYDIS_MNEMONIC_JMP || insn->mnemonic == ZYDIS_MNEMONIC_CALL ||
	       insn->mnemonic == ZYDIS_MNEMONIC_RET;
}

static bool is_syscall(const struct decoded *decoded)
{
	return decoded->insn.meta.category == ZYDIS_CATEGORY_SYSCALL ||
	       decoded->insn.mnemonic == ZYDIS_MNEMONIC_INT;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) ==
		       wanted;
}

/* Whether the stack is another one after this instruction, if it @was before. */
static bool changes_stack(const struct decoded *decoded, bool was)
{
	const ZydisDecodedOperand *operands = decoded->operands;
	ZydisMnemonic mnemonic = decoded->insn.mnemonic;

	if (mnemonic == ZYDIS_MNEMONIC_LEAVE)
		return false;
	if ((mnemonic != ZYDIS_MNEMONIC_MOV && mnemonic != ZYDIS_MNEMONIC_LEA) ||
	    !is_register(operands, ZYDIS_REGISTER_RSP))
		return was;
	/* Epilogues restore it from the frame pointer, and the dynamic linker from RBX. */
	return mnemonic == ZYDIS_MNEMONIC_MOV && !is_register(operands + 1, ZYDIS_REGISTER_RBP) &&
	       !is_register(operands + 1, ZYDIS_REGISTER_RBX);
}

/* Less the pops. A return takes an address that was just pushed only to leave for another stack. */
static int count_pushes(const struct decoded *decoded, int before)
{
	ZydisMnemonic mnemonic = decoded->insn.mnemonic;

	if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_PUSHFQ ||
	    mnemonic == ZYDIS_MNEMONIC_PUSHFD)
		return before + 1;
	if (decoded->insn.meta.category == ZYDIS_CATEGORY_POP)
		return before - 1;
	if (mnemonic == ZYDIS_MNEMONIC_LEAVE || is_register(decoded->operands, ZYDIS_REGISTER_RSP))
		return 0;
	return before;
}

static enum effect effect_of(const struct decoded *decoded, bool new_stack, bool pushed)
{
	const ZydisDecodedInstruction *insn = &decoded->insn;

	if (!always_branches(decoded))
		return EFFECT_NONE;
	if (insn->mnemonic == ZYDIS_MNEMONIC_CALL)
		return EFFECT_CALL;
	if (insn->mnemonic == ZYDIS_MNEMONIC_RET)
		return new_stack || pushed ? EFFECT_LEAP_RETURN : EFFECT_RETURN;
	return new_stack && !insn->raw.imm[0].is_relative ? EFFECT_LEAP : EFFECT_NONE;
}

static void examine(struct runs *runs, struct run *run)
{
	bool new_stack = false, on_top = false;
	int pushes = 0;
	struct decoded decoded;

	run->effect = EFFECT_UNKNOWN;
	if (run->last - run->start > LONGEST_RUN)
		return;
	for (uint64_t at = run->start; at <= run->last && decode(runs, run->view, at, &decoded);
	     at += decoded.insn.length) {
		const ZydisDecodedOperand *target = decoded.operands;

		if (at == run->last) {
			run->length = decoded.insn.length;
			run->effect = effect_of(&decoded, new_stack, pushes > 0);
			/* On i386 the dynamic linker jumps by a return that it has made up. */
			if (run->effect == EFFECT_RETURN && on_top && decoded.insn.raw.imm[0].size)
				run->effect = EFFECT_NONE;
			if (is_syscall(&decoded) && runs_sigreturn(runs, run->view, run->start))
				run->effect = EFFECT_SIGRETURN;
		}
		if (always_branches(&decoded))
			return;
		new_stack = changes_stack(&decoded, new_stack);
		pushes = count_pushes(&decoded, pushes);
		on_top |= target->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			  target->mem.base == ZYDIS_REGISTER_ESP && !target->mem.disp.value;
	}
}

static uint32_t checksum(struct runs *runs, uint32_t view, uint64_t start, uint64_t last)
{
	uint32_t sum = 0;
	uint8_t bytes[128];
	size_t size;

	if (last - start > LONGEST_RUN)
		return 0;
	for (; start <= last + 1 && (size = read_code(runs, view, start, bytes, sizeof(bytes)));
	     start += size) {
		size = size < last + 2 - start ? size : last + 2 - start;
		sum = crc32(sum, bytes, size);
	}
	return sum;
}

static uint32_t *find_slot(struct runs *runs, uint64_t start, uint64_t last)
{
	for (size_t i = runs_hash(start, last);; i++) {
		uint32_t *slot = &runs->slots[i & runs->slot_mask];

		if (!*slot ||
		    (runs->all.at[*slot].start == start && runs->all.at[*slot].last == last))
			return slot;
	}
}

static void make_room(struct runs *runs)
{
	size_t count = runs->slots ? runs->slot_mask + 1 : 0;
	uint32_t *old = runs->slots;

	if (runs->all.count < count / 8)
		return;
	runs->slot_mask = (count ? 2 * count : FIRST_SLOTS) - 1;
	runs->slots = must(calloc(runs->slot_mask + 1, sizeof(*old)));
	for (size_t i = 0; i < count; i++) {
		if (old[i])
			*find_slot(runs, runs->all.at[old[i]].start, runs->all.at[old[i]].last) =
				old[i];
	}
	free(old);
	if (!runs->all.count)
		list_add(&runs->all, (struct run){ .view = NOT_A_VIEW });
}

uint32_t runs_view(struct runs *runs, const struct dstrace_view *view)
{
	size_t count = runs->views.count;

	make_room(runs);
	if (!count || runs->views.at[count - 1].space != view->space ||
	    runs->views.at[count - 1].version != view->version)
		list_add(&runs->views, *view);
	return runs->views.count - 1;
}

uint32_t runs_add(struct runs *runs, uint32_t view, uint64_t start, uint64_t last)
{
	struct run run = { .start = start, .last = last, .view = view }, *known;
	uint32_t *slot;

	make_room(runs);
	slot = find_slot(runs, start, last);
	known = &runs->all.at[*slot];
	if (known->view == view)
		return *slot;
	run.module = modules_find(runs->modules, runs->views.at[view].space, start);
	run.checksum = checksum(runs, view, start, last);
	if (*slot && known->module == run.module && known->checksum == run.checksum) {
		known->view = view;
		return *slot;
	}
	examine(runs, &run);
	*slot = runs->all.count;
	list_add(&runs->all, run);
	return *slot;
}

uint32_t runs_gap(struct runs *runs, enum dstrace_loss loss)
{
	uint32_t *slot;

	make_room(runs);
	slot = find_slot(runs, loss, GAP_MARK);
	if (!*slot) {
		*slot = runs->all.count;
		list_add(&runs->all,
			 (struct run){ loss, GAP_MARK, .view = NOT_A_VIEW, .effect = EFFECT_GAP });
	}
	return *slot;
}

uint32_t runs_copy(struct runs *runs, uint32_t number)
{
	struct run copy = runs->all.at[number];

	copy.chunk = 0;
	list_add(&runs->all, copy);
	return runs->all.count - 1;
}

bool runs_lead_to(struct runs *runs, uint32_t view, uint64_t from, uint64_t to)
{
	uint32_t number;

	if (to == from || to - from > LONGEST_RUN)
		return to == from;
	number = runs_find(runs, view, from, to);
	return runs->all.at[number].effect != EFFECT_UNKNOWN;
}

uint64_t runs_sigreturn(struct runs *runs, uint32_t view, uint64_t start)
{
	struct decoded decoded;
	uint64_t call = 0;

	for (int i = 0; i < RESTORER_MOST_STEPS && decode(runs, view, start, &decoded); i++) {
		if (is_syscall(&decoded))
			return (runs->modules->is_32_bit
					? call == SIGRETURN_32 || call == RT_SIGRETURN_32
					: call == RT_SIGRETURN)
				       ? start
				       : 0;
		if (decoded.insn.mnemonic == ZYDIS_MNEMONIC_MOV &&
		    is_register(decoded.operands, ZYDIS_REGISTER_RAX))
			call = decoded.insn.raw.imm[0].value.u;
		else if (decoded.insn.mnemonic != ZYDIS_MNEMONIC_POP)
			break;
		start += decoded.insn.length;
	}
	return 0;
}

uint64_t runs_after_syscall(struct runs *runs, uint32_t view, uint64_t address)
{
	struct decoded decoded;

	return decode(runs, view, address, &decoded) && is_syscall(&decoded)
		       ? address + decoded.insn.length
		       : address;
}

uint64_t run_next(struct runs *runs, const struct run *run, uint64_t address)
{
	struct decoded decoded;

	if (run->effect == EFFECT_UNKNOWN || !decode(runs, run->view, address, &decoded) ||
	    address + decoded.insn.length > run->last)
		return run->last;
	return address + decoded.insn.length;
}

uint64_t run_previous(struct runs *runs, const struct run *run, uint64_t address)
{
	uint64_t at = run->start;

	for (uint64_t next; (next = run_next(runs, run, at)) != address && next != run->last;)
		at = next;
	return at;
}
