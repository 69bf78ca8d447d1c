// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fnmatch.h>
#include <gelf.h>

#include "calls/sites.h"
#include "decode/extensions.h"
#include "perf_read/trace.h"
#include "symbols/plt.h"
#include "symbols/split.h"
#include "symbols/symbols.h"

/* In bytes, with its padding. */
#define LONGEST_TRAP 32

static enum role role_of(const char *symbol)
{
	static const struct {
		const char *pattern;
		enum role role;
	} roles[] = {
		{ "*@plt", ROLE_STUB },
		{ "__*indirect_*thunk*", ROLE_RETPOLINE },
		{ "__llvm_retpoline_*", ROLE_RETPOLINE },
		{ "*_return_thunk", ROLE_RETURN_THUNK },
		{ "srso_*safe_ret", ROLE_RETURN_THUNK },
		{ "*setjmp", ROLE_SETJMP },
		{ "*getcontext", ROLE_SETJMP },
		{ "*setcontext", ROLE_RESUMER },
		{ "gogo", ROLE_RESUMER },
		{ "runtime.gogo*", ROLE_RESUMER },
		{ "runtime.mcall*", ROLE_SCHEDULER },
		{ "runtime.morestack", ROLE_SCHEDULER },
		{ "runtime.morestack.abi0", ROLE_SCHEDULER },
		{ "*longjmp*", ROLE_UNWINDER },
		{ "_Unwind_RaiseException*", ROLE_UNWINDER },
		{ "_Unwind_Resume*", ROLE_UNWINDER },
		{ "_Unwind_ForcedUnwind*", ROLE_UNWINDER },
		{ "*unw*_jumpto", ROLE_UNWINDER },
		{ "asm_exc_*", ROLE_VECTOR },
		{ "asm_sysvec_*", ROLE_VECTOR },
		{ "*_entries_start", ROLE_VECTOR },
		{ "__irqentry_text_start", ROLE_VECTOR },
		{ "_start", ROLE_START },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (!fnmatch(roles[i].pattern, symbol, 0))
			return roles[i].role;
	}
	return ROLE_NONE;
}

/* The first symbol that was seen of this name, in this object, stands for the function. */
static const void *find_function(struct sites *sites, const struct dstrace_location *location)
{
	const char *symbol = location->whole_symbol ?: location->symbol;
	uint64_t hash = (uintptr_t)location->object;
	void *function;

	for (size_t i = 0; symbol[i]; i++)
		hash = hash_number(hash + (unsigned char)symbol[i]);
	function = table_get(&sites->functions, hash);
	if (!function && !table_put(&sites->functions, hash, (void *)symbol))
		sites->no_memory = true;
	return function ? function : symbol;
}

static void read_name(struct sites *sites, struct site *site)
{
	const struct dstrace_location *location = site->location;

	site->function = location->object;
	if (!location->function)
		return;
	/* Only a file tells which of several functions of one name a part belongs to. */
	site->function =
		place_of(location)->image ? location->function : find_function(sites, location);
	site->entry =
		!location->function_offset && (!location->part || is_old_copy(location->symbol));
	site->role = role_of(location->whole_symbol ?: location->symbol);
	/* These have one way in, unlike the tables of stubs. */
	if (!site->entry && !strncmp(location->symbol, "asm_", strlen("asm_")))
		site->role = ROLE_NONE;
}

/* Generated code counts as unknown: BTS has no copy of it, and all traces should read alike. */
static bool decode(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		   const struct dstrace_location *location, struct decoded *decoded)
{
	const struct image *image = place_of(location)->image;
	const struct code_view view = { space, -1, UINT64_MAX };
	ZydisDecoder decoder;
	struct fetch fetch;

	if (!code_fetch(sites->code, &view, address, &fetch))
		sites->no_memory = true;
	if (fetch.transient)
		return false;
	if (image && gelf_getclass(image->file.elf) == ELFCLASS32)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(decode_instruction(&decoder, fetch.bytes, fetch.size, &decoded->insn,
					       decoded->operands));
}

static enum dstrace_instruction_kind kind_of(const ZydisDecodedInstruction *insn)
{
	switch (insn->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return DSTRACE_INSTRUCTION_CONDITIONAL;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return DSTRACE_INSTRUCTION_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return DSTRACE_INSTRUCTION_CALL;
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSRET:
		return DSTRACE_INSTRUCTION_RETURN;
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_SYSCALL:
		return DSTRACE_INSTRUCTION_INTERRUPT;
	default:
		return DSTRACE_INSTRUCTION_PLAIN;
	}
}

/* The lazy part of a stub pushes a number, or a word of the GOT, among its first instructions. */
static bool pushes_for_resolver(struct sites *sites, const struct dstrace_space *space,
				uint64_t address, const struct site *site)
{
	struct decoded decoded;

	for (int left = site->role == ROLE_STUB ? 3 : 1; left--; address += decoded.insn.length) {
		if (!decode(sites, space, address, site->location, &decoded) ||
		    kind_of(&decoded.insn) != DSTRACE_INSTRUCTION_PLAIN)
			return false;
		if (decoded.insn.mnemonic == ZYDIS_MNEMONIC_PUSH &&
		    decoded.operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
			return true;
	}
	return false;
}

/*
 * A thunk calls past a trap for speculation. There it overwrites the return address with its
 * target, or drops it, and returns. @call is where such a call would end.
 */
static enum role thunk_after(struct sites *sites, const struct dstrace_space *space, uint64_t call,
			     const struct site *site)
{
	struct decoded trap, first, second;
	uint64_t body = call + site->displacement;

	if (site->displacement <= 0 || site->displacement > LONGEST_TRAP ||
	    !decode(sites, space, call, site->location, &trap) ||
	    (trap.insn.mnemonic != ZYDIS_MNEMONIC_PAUSE &&
	     trap.insn.mnemonic != ZYDIS_MNEMONIC_INT3) ||
	    !decode(sites, space, body, site->location, &first) ||
	    !decode(sites, space, body + first.insn.length, site->location, &second) ||
	    second.insn.mnemonic != ZYDIS_MNEMONIC_RET)
		return ROLE_NONE;
	if (first.insn.mnemonic == ZYDIS_MNEMONIC_MOV &&
	    first.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
		return ROLE_RETPOLINE;
	return first.insn.mnemonic == ZYDIS_MNEMONIC_LEA ? ROLE_RETURN_THUNK : ROLE_NONE;
}

/* @length is that of the code at @site, which is a jump through memory. */
static bool is_stripped_function(const struct site *site, uint64_t length)
{
	const struct symbol_place *place = place_of(site->location);

	return place->image &&
	       is_whole_function(place->image->file.elf, place->address, place->address + length);
}

static void read_code(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		      struct site *site)
{
	struct decoded decoded;
	const ZydisDecodedInstruction *insn = &decoded.insn;
	unsigned int endbr = 0;

	if (!decode(sites, space, address, site->location, &decoded))
		return;
	site->kind = kind_of(insn);
	site->length = insn->length;
	site->direct = insn->raw.imm[0].is_relative;
	site->displacement = site->direct ? insn->raw.imm[0].value.s : 0;
	if (site->kind == DSTRACE_INSTRUCTION_CALL && !site->role) {
		site->thunk = thunk_after(sites, space, address + site->length, site);
		/* A function may begin with a thunk that was inlined. */
		site->role = site->entry ? ROLE_NONE : site->thunk;
	}
	if (insn->mnemonic == ZYDIS_MNEMONIC_ENDBR64 || insn->mnemonic == ZYDIS_MNEMONIC_ENDBR32)
		endbr = insn->length;
	if (endbr && !decode(sites, space, address + endbr, site->location, &decoded))
		return;
	site->binds = insn->mnemonic == ZYDIS_MNEMONIC_PUSH &&
		      pushes_for_resolver(sites, space, address + endbr, site);
	site->entry &= !(site->binds && site->role == ROLE_STUB);
	site->relays = !site->location->function && insn->mnemonic == ZYDIS_MNEMONIC_JMP &&
		       decoded.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		       decoded.operands[0].mem.base == ZYDIS_REGISTER_RIP &&
		       !is_stripped_function(site, endbr + insn->length);
}

struct site sites_examine(struct sites *sites, const struct dstrace_space *space, uint64_t address)
{
	struct site site = { .location = dstrace_symbols_find(sites->symbols, space, address) };
	struct site *kept;

	if (!site.location) {
		sites->no_memory = true;
		return site;
	}
	kept = table_get(&sites->by_location, site.location->index);
	if (kept)
		return *kept;
	read_name(sites, &site);
	read_code(sites, space, address, &site);
	/* Any other location is shared by many addresses. */
	if (site.location->has_offset || site.location->function) {
		kept = arena_alloc(&sites->arena, sizeof(*kept));
		if (kept && table_put(&sites->by_location, site.location->index, kept))
			*kept = site;
	}
	return site;
}

bool sites_decode(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		  const struct dstrace_location *location, struct decoded *decoded)
{
	return decode(sites, space, address, location, decoded);
}

void sites_disassemble(struct sites *sites, const struct dstrace_space *space, uint64_t address,
		       struct dstrace_instruction *instruction)
{
	struct site site = sites_find(sites, space, address);
	ZydisFormatter formatter;
	struct decoded decoded;

	*instruction = (struct dstrace_instruction){
		.size = sizeof(*instruction),
		.kind = site.kind,
		.length = site.length,
		.target = site.direct ? address + site.length + site.displacement : 0,
	};
	if (!site.length || !decode(sites, space, address, site.location, &decoded))
		return;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
				  ZYDIS_PADDING_DISABLED);
	ZydisFormatterFormatInstruction(&formatter, &decoded.insn, decoded.operands,
					decoded.insn.operand_count_visible, instruction->text,
					sizeof(instruction->text), address, NULL);
}

bool sites_open(struct sites *sites, struct dstrace_symbols *symbols)
{
	const struct dstrace_trace *trace = symbols_trace(symbols);

	sites->symbols = symbols;
	sites->code = code_open(&trace->machine, trace->records.fd);
	return sites->code;
}

void sites_close(struct sites *sites)
{
	code_close(sites->code);
	free(sites->by_location.slots);
	free(sites->functions.slots);
	arena_free(&sites->arena);
}
