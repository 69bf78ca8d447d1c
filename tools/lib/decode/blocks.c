// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "decode/blocks.h"
#include "decode/block_pool.h"
#include "decode/extensions.h"

#define CACHED_BLOCKS (1 << 15)

struct cached {
	struct block block;
	struct code_view view;
	uint8_t bits;
};

struct blocks {
	struct code *code;
	struct block_pool *pool; /* or NULL */
	struct cached cached[CACHED_BLOCKS];
};

static bool sets_cr3(const ZydisDecodedInstruction *insn)
{
	return insn->opcode_map == ZYDIS_OPCODE_MAP_0F && insn->opcode == 0x22 &&
	       insn->raw.modrm.reg == 3;
}

static enum block_end end_of(const ZydisDecodedInstruction *insn)
{
	bool direct = insn->raw.imm[0].is_relative;

	if (insn->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return BLOCK_FAR;
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return direct ? BLOCK_JUMP : BLOCK_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return direct ? BLOCK_CALL : BLOCK_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return BLOCK_RETURN;
	case ZYDIS_MNEMONIC_PTWRITE:
		return BLOCK_PTWRITE;
	case ZYDIS_MNEMONIC_MOV:
		return sets_cr3(insn) ? BLOCK_SETS_CR3 : BLOCK_GOES_ON;
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_RSM:
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_SYSEXIT:
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_VMLAUNCH:
	case ZYDIS_MNEMONIC_VMRESUME:
		return BLOCK_FAR;
	/* Zydis files this among the conditional branches, but it makes no TNT bit. */
	case ZYDIS_MNEMONIC_XBEGIN:
		return BLOCK_GOES_ON;
	default:
		return insn->meta.category == ZYDIS_CATEGORY_COND_BR ? BLOCK_CONDITIONAL
								     : BLOCK_GOES_ON;
	}
}

static void init_decoder(ZydisDecoder *decoder, unsigned int bits)
{
	if (bits == 64)
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else if (bits == 32)
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_16, ZYDIS_STACK_WIDTH_16);
}

static struct block decode(const struct fetch *fetch, uint64_t address, unsigned int bits)
{
	struct block block = { address, address, address, .end = BLOCK_GOES_ON,
			       .transient = fetch->transient };
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	init_decoder(&decoder, bits);
	while (block.end == BLOCK_GOES_ON) {
		size_t done = block.next - address;
		ZyanStatus status = decode_instruction(&decoder, fetch->bytes + done,
						       fetch->size - done, &insn, NULL);

		if (!ZYAN_SUCCESS(status)) {
			if (!done)
				block.end = status == ZYDIS_STATUS_NO_MORE_DATA
						    ? BLOCK_NO_CODE
						    : BLOCK_NO_INSTRUCTION;
			block.missing = fetch->missing;
			block.in_doubt = fetch->in_doubt;
			return block;
		}
		block.last = block.next;
		block.next += insn.length;
		block.end = end_of(&insn);
	}
	block.target = block.next + insn.raw.imm[0].value.s;
	if (bits != 64)
		block.target = (uint32_t)block.target;
	return block;
}

struct blocks *blocks_open(struct code *code)
{
	struct blocks *blocks = calloc(1, sizeof(*blocks));

	if (blocks)
		blocks->code = code;
	return blocks;
}

void blocks_share(struct blocks *blocks, struct block_pool *pool)
{
	blocks->pool = pool;
}

bool blocks_decode(struct blocks *blocks, const struct code_view *view, uint64_t address,
		   unsigned int bits, struct block *block)
{
	const struct block *pooled =
		blocks->pool ? block_pool_find(blocks->pool, view->space, address, bits) : NULL;
	struct fetch fetch;

	if (pooled) {
		*block = *pooled;
		return true;
	}
	if (!code_fetch(blocks->code, view, address, &fetch))
		return false;
	*block = decode(&fetch, address, bits);
	if (blocks->pool)
		block_pool_add(blocks->pool, view->space, block, bits);
	return true;
}

const struct block *blocks_find(struct blocks *blocks, const struct code_view *view,
				uint64_t address, unsigned int bits)
{
	struct cached *cached = &blocks->cached[(address ^ address >> 15) % CACHED_BLOCKS];

	if (cached->block.start == address && cached->view.space == view->space &&
	    cached->bits == bits &&
	    (!cached->block.transient || code_same_moment(&cached->view, view)))
		return &cached->block;
	if (!blocks_decode(blocks, view, address, bits, &cached->block))
		return NULL;
	cached->view = *view;
	cached->bits = bits;
	return &cached->block;
}
