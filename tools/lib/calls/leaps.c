// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/leaps.h"

/* Bytes of code that are read before a branch, and before a handler. */
#define LONGEST_SWITCH	1024
#define LONGEST_HANDLED (64 << 10)
#define MOST_LABELS	8

/* What the code so far has done to the stack pointer. */
struct sweep {
	uint64_t load;	 /* the address of the last, or 0 if it is undone */
	uint32_t copies; /* a bit for each register that points into the old stack */
	uint32_t loaded; /* and for each that has got something else */
	bool copied;	 /* exactly, and since the last call */
	bool stored;
	bool borrowed; /* a call ran on the new stack, so the next load comes back */
	bool new_frame_pointer;
	ZydisRegister distance; /* that was added to it */
	uint64_t shift;		/* the address at which the frame pointer followed */
	/* Where branches after the load lead. */
	uint64_t labels[MOST_LABELS];
	size_t label_count;
};

static ZydisRegister register_of(const ZydisDecodedOperand *operand)
{
	ZydisRegister name = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value
			     : operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->mem.base
									  : ZYDIS_REGISTER_NONE;

	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && register_of(operand) == name;
}

static uint32_t bit_of(const ZydisDecodedOperand *operand)
{
	unsigned int number = register_of(operand) - ZYDIS_REGISTER_RAX;

	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && number < 16 ? 1U << number : 0;
}

/* Whether a load from @source ends a frame, as after alloca() or an alignment. */
static bool restores(const struct sweep *sweep, const ZydisDecodedOperand *source)
{
	if (sweep->borrowed || register_of(source) == ZYDIS_REGISTER_RBP)
		return true;
	if (source->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return register_of(source) == ZYDIS_REGISTER_RSP;
	/* The dynamic linker keeps its frame in RBX, from before the code that is in view. */
	return bit_of(source) & sweep->copies ||
	       (register_of(source) == ZYDIS_REGISTER_RBX && !(bit_of(source) & sweep->loaded));
}

static void write_stack_pointer(struct sweep *sweep, uint64_t address, ZydisMnemonic mnemonic,
				const ZydisDecodedOperand *source)
{
	bool by_frame = register_of(source) == ZYDIS_REGISTER_RBP;

	if (mnemonic == ZYDIS_MNEMONIC_ADD && source->type == ZYDIS_OPERAND_TYPE_REGISTER)
		sweep->distance = register_of(source);
	else if (mnemonic == ZYDIS_MNEMONIC_POP)
		sweep->load = address;
	else if (by_frame && sweep->load && sweep->new_frame_pointer)
		return;
	else if (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_XCHG)
		sweep->load = restores(sweep, source) ? 0 : address;
	else if (mnemonic == ZYDIS_MNEMONIC_LEA && register_of(source) != ZYDIS_REGISTER_RSP)
		sweep->load = 0;
	sweep->stored |= mnemonic == ZYDIS_MNEMONIC_XCHG;
}

static void write_other(struct sweep *sweep, uint64_t address, ZydisMnemonic mnemonic,
			const ZydisDecodedOperand *target, const ZydisDecodedOperand *source)
{
	bool moves = mnemonic == ZYDIS_MNEMONIC_MOV;
	bool copies = moves && is_register(source, ZYDIS_REGISTER_RSP);

	if (target->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		if (moves && !sweep->load && register_of(target) != ZYDIS_REGISTER_RSP &&
		    register_of(target) != ZYDIS_REGISTER_RBP)
			sweep->stored |= copies || bit_of(source) & sweep->copies;
	} else if (is_register(target, ZYDIS_REGISTER_RBP)) {
		sweep->new_frame_pointer = moves && !copies;
		if (mnemonic == ZYDIS_MNEMONIC_ADD && sweep->distance &&
		    is_register(source, sweep->distance))
			sweep->shift = address;
	} else if (!sweep->load && (copies || (mnemonic == ZYDIS_MNEMONIC_LEA &&
					       register_of(source) == ZYDIS_REGISTER_RSP))) {
		sweep->copies |= bit_of(target);
		sweep->copied |= copies;
	} else {
		sweep->copies &= ~bit_of(target);
		sweep->loaded |= bit_of(target);
	}
}

static void take_instruction(struct sweep *sweep, uint64_t address, const struct decoded *decoded)
{
	const ZydisDecodedInstruction *insn = &decoded->insn;
	const ZydisDecodedOperand *target = decoded->operands, *source = target + 1;
	ZydisInstructionCategory category = insn->meta.category;

	if (insn->mnemonic == ZYDIS_MNEMONIC_XCHG && is_register(source, ZYDIS_REGISTER_RSP)) {
		source = target;
		target++;
	}
	/* On i386 a system call goes through a pointer in the block of the thread. */
	if (category == ZYDIS_CATEGORY_CALL && !(insn->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS)) {
		sweep->borrowed |= sweep->load != 0;
		sweep->copied &= sweep->load != 0;
		sweep->stored &= sweep->load != 0;
	} else if (insn->raw.imm[0].is_relative && sweep->load) {
		sweep->labels[sweep->label_count++ % MOST_LABELS] =
			address + insn->length + insn->raw.imm[0].value.s;
	} else if (insn->mnemonic == ZYDIS_MNEMONIC_LEAVE && !sweep->new_frame_pointer) {
		sweep->load = 0;
	} else if (insn->operand_count_visible &&
		   target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
		if (is_register(target, ZYDIS_REGISTER_RSP))
			write_stack_pointer(sweep, address, insn->mnemonic, source);
		else
			write_other(sweep, address, insn->mnemonic, target, source);
	}
	if (category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR)
		sweep->load = sweep->borrowed = 0;
	for (size_t i = 0; i < MOST_LABELS && !sweep->load; i++) {
		if (sweep->labels[i] == address + insn->length)
			sweep->load = address;
	}
}

/* Whether MOV, XCHG, ADD or POP to the stack pointer can be encoded here, after the byte @before.
 */
static bool encodes_load(bool is_64_bit, uint8_t before, uint8_t opcode, uint8_t operands)
{
	uint8_t rex = is_64_bit && before >> 4 == 4 ? before : 0;
	bool in_reg = (operands & 0x38) == 0x20 && !(rex & 4);
	bool in_rm = (operands & 0xc7) == 0xc4 && !(rex & 1);

	if (opcode == 0x5c)
		return !rex && (operands == 0xc3 || operands >> 3 == 0x58 >> 3);
	if (is_64_bit && !(rex & 8))
		return false;
	return ((opcode == 0x8b || opcode == 0x87) && in_reg) ||
	       ((opcode == 0x89 || opcode == 0x87 || opcode == 0x01) && in_rm) ||
	       (opcode == 0x94 && rex == 0x48);
}

/* Searching the bytes is much faster than decoding them, and clears most functions. */
static bool may_load(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		     uint64_t last, bool is_64_bit)
{
	const struct code_view view = { space, -1, UINT64_MAX };
	uint8_t before = 0, opcode = 0;
	struct fetch fetch;

	while (address <= last && code_fetch(sites->code, &view, address, &fetch) && fetch.size) {
		for (size_t i = 0; i < fetch.size && address <= last; i++, address++) {
			if (encodes_load(is_64_bit, before, opcode, fetch.bytes[i]))
				return true;
			before = opcode;
			opcode = fetch.bytes[i];
		}
	}
	return false;
}

static struct leap sweep_to(struct sites *sites, const struct dstrace_space *space,
			    const struct end *branch, uint32_t size)
{
	struct leap leap = { .examined = size };
	uint64_t address = branch->address - size;
	struct sweep sweep = { 0 };
	struct decoded decoded;

	if (!sites_decode(sites, space, branch->address, branch->site.location, &decoded) ||
	    !may_load(sites, space, address, branch->address,
		      decoded.insn.machine_mode == ZYDIS_MACHINE_MODE_LONG_64))
		return leap;
	for (; address < branch->address; address += decoded.insn.length) {
		if (!sites_decode(sites, space, address, branch->site.location, &decoded))
			return leap;
		take_instruction(&sweep, address, &decoded);
	}
	if (address != branch->address || !(sweep.shift || sweep.load))
		return leap;
	leap.kind = sweep.shift ? LEAP_COPY : sweep.stored || sweep.copied ? LEAP_SWAP : LEAP_AWAY;
	leap.distance = address - (sweep.shift ?: sweep.load);
	return leap;
}

struct leap leaps_examine(struct leaps *leaps, struct sites *sites,
			  const struct dstrace_space *space, const struct end *branch,
			  uint64_t entry, uint64_t landing)
{
	const struct dstrace_location *location = branch->site.location;
	struct leap *leap = table_get(&leaps->by_location, location->index);
	uint64_t size = location->function ? location->function_offset : branch->address - entry;

	if (!size || is_kernel_address(branch->address) ||
	    !(location->has_offset || location->function)) {
		leaps->plain[branch->address % PLAIN_BRANCHES] = location;
		return (struct leap){ 0 };
	}
	if (size > LONGEST_SWITCH)
		size = branch->address - landing;
	if (size > LONGEST_SWITCH)
		size = 0;
	if (!leap) {
		leap = arena_alloc(&sites->arena, sizeof(*leap));
		if (!leap || !table_put(&leaps->by_location, location->index, leap)) {
			sites->no_memory = true;
			return (struct leap){ 0 };
		}
	}
	/* More of the code is in view once the thread has come from further up. */
	if (size > leap->examined) {
		struct leap longer = sweep_to(sites, space, branch, size);

		if (longer.kind || !leap->kind)
			*leap = longer;
		leap->examined = size;
	}
	if (!leap->kind && size)
		leaps->plain[branch->address % PLAIN_BRANCHES] = location;
	return *leap;
}

static uint32_t measure_protected(struct sites *sites, const struct dstrace_space *space,
				  const struct end *handler)
{
	const struct dstrace_location *location = handler->site.location;
	uint64_t address = handler->address - location->function_offset, start = 0;
	bool named = false, branches = false;
	struct decoded decoded;

	for (; address < handler->address; address += decoded.insn.length) {
		const ZydisDecodedInstruction *insn = &decoded.insn;
		const ZydisDecodedOperand *source = &decoded.operands[1];

		if (!sites_decode(sites, space, address, location, &decoded))
			return 0;
		if (named && insn->mnemonic == ZYDIS_MNEMONIC_PUSH)
			start = address;
		named = insn->mnemonic == ZYDIS_MNEMONIC_LEA &&
			source->mem.base == ZYDIS_REGISTER_RIP &&
			address + insn->length + source->mem.disp.value == handler->address;
		/* A switch of stacks may push its own end too, but runs straight there. */
		branches |= start && (insn->meta.category == ZYDIS_CATEGORY_CALL ||
				      insn->meta.category == ZYDIS_CATEGORY_COND_BR);
	}
	return branches ? handler->address - start : 0;
}

uint32_t leaps_protected_size(struct leaps *leaps, struct sites *sites,
			      const struct dstrace_space *space, const struct end *handler)
{
	const struct dstrace_location *location = handler->site.location;
	uint32_t *size = table_get(&leaps->handlers, location->index);

	if (size)
		return *size;
	if (!location->function || location->function_offset > LONGEST_HANDLED)
		return 0;
	size = arena_alloc(&sites->arena, sizeof(*size));
	if (!size || !table_put(&leaps->handlers, location->index, size)) {
		sites->no_memory = true;
		return 0;
	}
	*size = measure_protected(sites, space, handler);
	return *size;
}

bool follows_call(struct sites *sites, const struct dstrace_space *space, const struct end *at)
{
	struct decoded decoded;

	for (unsigned int length = SHORTEST_CALL; length <= LONGEST_CALL && !at->site.entry;
	     length++) {
		if (sites_decode(sites, space, at->address - length, at->site.location, &decoded) &&
		    decoded.insn.mnemonic == ZYDIS_MNEMONIC_CALL && decoded.insn.length == length)
			return true;
	}
	return false;
}

void leaps_close(struct leaps *leaps)
{
	free(leaps->by_location.slots);
	free(leaps->handlers.slots);
}
