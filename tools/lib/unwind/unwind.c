// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * The calls of <dstrace/unwind.h>. libdw steps from frame to frame. It would go on through a
 * smashed stack, and guess where there is no table, so each frame is checked here first.
 */
#include <Zydis/Zydis.h>
#include <gelf.h>
#include <string.h>

#include <dstrace/unwind.h>

#include "base/error.h"
#include "symbols/symbols.h"
#include "unwind/modules.h"

#define SHORTEST_CALL	2
#define LONGEST_CALL	7
#define DWARF_REGISTERS 16
/* The frames of signals could lead in a circle. */
#define MOST_STEPS (1 << 22)

struct machine_mode {
	size_t word;
	unsigned int stack_pointer; /* its number in DWARF */
	unsigned int count;
	uint8_t registers[DWARF_REGISTERS]; /* ours, in DWARF's order */
};

#define R(number) (DSTRACE_REG_R8 + (number)-8)

static const struct machine_mode mode_64 = {
	8,
	7,
	16,
	{ DSTRACE_REG_AX, DSTRACE_REG_DX, DSTRACE_REG_CX, DSTRACE_REG_BX, DSTRACE_REG_SI,
	  DSTRACE_REG_DI, DSTRACE_REG_BP, DSTRACE_REG_SP, R(8), R(9), R(10), R(11), R(12), R(13),
	  R(14), R(15) },
};

static const struct machine_mode mode_32 = {
	4,
	4,
	8,
	{ DSTRACE_REG_AX, DSTRACE_REG_CX, DSTRACE_REG_DX, DSTRACE_REG_BX, DSTRACE_REG_SP,
	  DSTRACE_REG_BP, DSTRACE_REG_SI, DSTRACE_REG_DI },
};

/* Why libdw, which has been stopped, is to start anew. */
enum restart {
	RESTART_NONE,
	RESTART_IN_CALL,     /* at the last byte of a call through a bad pointer */
	RESTART_AT_RESTORER, /* libdw would look for its table a byte earlier, and find none */
};

struct walk {
	struct dstrace_real_stack shown;
	ARRAY(struct dstrace_real_frame) frames;
	struct dstrace_trace *trace;
	struct dstrace_symbols *symbols;
	const struct dstrace_moment *moment;
	/* A handler may have a stack of its own. Then the fault's copy has the callers. */
	const struct dstrace_moment *fault;
	const struct machine_mode *mode;
	Dwfl *dwfl;

	/* Where libdw starts. */
	Dwarf_Word ip;
	Dwarf_Word registers[DWARF_REGISTERS];
	uint32_t known;
	bool lacks_registers; /* of those that a table may need */
	enum restart restart;

	bool exact; /* of the next frame */
	size_t steps;
	bool no_memory;
};

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	struct walk *walk = context;
	size_t size = walk->mode->word;

	(void)dwfl;
	*word = 0;
	if (dstrace_moment_read(walk->trace, walk->moment, address, word, size) == size ||
	    (walk->fault &&
	     dstrace_moment_read(walk->trace, walk->fault, address, word, size) == size))
		return true;
	walk->shown.end = DSTRACE_UNWIND_NOT_RECORDED;
	return false;
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread_context)
{
	bool first = !*thread_context;

	(void)dwfl;
	*thread_context = context;
	return first;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	struct walk *walk = context;

	for (unsigned int i = 0; i < walk->mode->count; i++) {
		if (walk->known & 1U << i)
			dwfl_thread_state_registers(thread, i, 1, &walk->registers[i]);
	}
	/* In both modes the instruction pointer comes next. */
	return dwfl_thread_state_registers(thread, walk->mode->count, 1, &walk->ip);
}

/* @last is the location of the byte before a return address. Unreadable code gets the benefit. */
static bool ends_call(const struct walk *walk, const struct dstrace_location *last)
{
	const struct image *image = place_of(last)->image;
	size_t size, end = last->offset + 1;
	const char *file = image ? elf_rawfile(image->file.elf, &size) : NULL;
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	if (!file)
		return last->object;
	if (walk->mode == &mode_32)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t n = SHORTEST_CALL; n <= LONGEST_CALL && n <= end && end <= size; n++) {
		if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, file + end - n, n,
							       &insn)) &&
		    insn.length == n && insn.mnemonic == ZYDIS_MNEMONIC_CALL)
			return true;
	}
	return false;
}

static const struct dstrace_location *locate(struct walk *walk, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(walk->symbols, walk->moment->space, address);

	walk->no_memory |= !location;
	return location;
}

static void find_fault(struct walk *walk, const struct dstrace_real_frame *frame)
{
	const struct dstrace_moment *moment;

	for (size_t i = 0;
	     (moment = dstrace_trace_moment(walk->trace, i)) && moment != walk->moment; i++) {
		if (moment->kind == DSTRACE_MOMENT_FAULT &&
		    moment->thread == walk->moment->thread &&
		    moment->registers[DSTRACE_REG_IP] == frame->address &&
		    moment->registers[DSTRACE_REG_SP] == frame->stack_pointer)
			walk->fault = moment;
	}
}

static bool add_frame(struct walk *walk, const struct dstrace_real_frame *frame)
{
	if (frame->is_exact && walk->frames.count)
		find_fault(walk, frame);
	walk->no_memory |= !array_add(&walk->frames, *frame);
	return !walk->no_memory;
}

static int stop(struct walk *walk, enum dstrace_unwind_end end)
{
	walk->shown.end = end;
	return DWARF_CB_ABORT;
}

/* A call takes room on the stack, so a caller's frame lies higher. Only vfork() keeps none. */
static bool lies_above(const struct walk *walk, const struct dstrace_real_frame *frame)
{
	const struct dstrace_real_frame *callee = &walk->frames.at[walk->frames.count - 1];

	return frame->stack_pointer + callee->is_exact > callee->stack_pointer;
}

static int restart(struct walk *walk, Dwfl_Frame *state, enum restart why, uint64_t ip)
{
	walk->known = 0;
	for (unsigned int i = 0; i < walk->mode->count; i++)
		walk->known |= (uint32_t)!dwfl_frame_reg(state, i, &walk->registers[i]) << i;
	walk->ip = ip;
	walk->restart = why;
	return DWARF_CB_ABORT;
}

/* A call through a bad pointer faults at once, with its return address on top of the stack. */
static int leave_wild_frame(struct walk *walk, Dwfl_Frame *state, uint64_t stack_pointer)
{
	Dwarf_Word address;

	if (read_word(NULL, stack_pointer, &address, walk)) {
		restart(walk, state, RESTART_IN_CALL, address - 1);
		walk->registers[walk->mode->stack_pointer] += walk->mode->word;
	}
	return DWARF_CB_ABORT;
}

static bool is_restorer(struct walk *walk, uint64_t address)
{
	const struct dstrace_location *location = locate(walk, address);

	return location && modules_find_rule(walk->dwfl, location, address) == RULE_SIGNAL;
}

static int take_frame(Dwfl_Frame *state, void *context)
{
	struct walk *walk = context;
	struct dstrace_real_frame frame = { .is_exact = walk->exact };
	enum restart restarted = walk->restart;
	const struct dstrace_location *location;
	enum frame_rule rule;
	Dwarf_Addr ip;

	walk->restart = RESTART_NONE;
	if (!dwfl_frame_pc(state, &ip, NULL) || ++walk->steps > MOST_STEPS)
		return stop(walk, DSTRACE_UNWIND_BROKEN);
	dwfl_frame_reg(state, walk->mode->stack_pointer, &frame.stack_pointer);
	frame.address = ip + (restarted == RESTART_IN_CALL);
	ip -= !frame.is_exact && !restarted;
	location = locate(walk, ip);
	if (!location)
		return DWARF_CB_ABORT;
	rule = modules_find_rule(walk->dwfl, location, ip);
	walk->exact = rule == RULE_SIGNAL;
	/* This stands if libdw finds no further frame, unless a read fails. */
	walk->shown.end =
		walk->lacks_registers ? DSTRACE_UNWIND_NOT_RECORDED : DSTRACE_UNWIND_BROKEN;
	if (rule == RULE_SIGNAL && !frame.is_exact)
		return DWARF_CB_OK;
	if (!frame.is_exact && !(ends_call(walk, location) && lies_above(walk, &frame)))
		return is_restorer(walk, frame.address)
			       ? restart(walk, state, RESTART_AT_RESTORER, frame.address)
			       : DWARF_CB_ABORT;
	if (!add_frame(walk, &frame))
		return DWARF_CB_ABORT;
	if (!(walk->moment->register_mask & 1 << DSTRACE_REG_SP))
		return stop(walk, DSTRACE_UNWIND_NOT_RECORDED);
	if (rule == RULE_OUTERMOST)
		return stop(walk, DSTRACE_UNWIND_WHOLE);
	if (rule != RULE_NONE)
		return DWARF_CB_OK;
	return location->object ? stop(walk, DSTRACE_UNWIND_NO_TABLE)
				: leave_wild_frame(walk, state, frame.stack_pointer);
}

/* libdw learns the machine from an ELF header, and the moment may be in no file. */
static bool attach(struct walk *walk)
{
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = next_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header = { .wide.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				       EV_CURRENT } };
	bool attached;
	Elf *elf;

	header.wide.e_machine = EM_X86_64;
	if (walk->mode == &mode_32) {
		header.narrow.e_ident[EI_CLASS] = ELFCLASS32;
		header.narrow.e_machine = EM_386;
	}
	elf = binary_open_image(&header, sizeof(header));
	attached = elf && dwfl_attach_state(walk->dwfl, elf, 1, &callbacks, walk);
	elf_end(elf);
	return attached;
}

static void unwind(struct walk *walk)
{
	const struct dstrace_moment *moment = walk->moment;

	walk->ip = moment->registers[DSTRACE_REG_IP];
	walk->exact = true;
	for (unsigned int i = 0; i < walk->mode->count; i++) {
		walk->registers[i] = moment->registers[walk->mode->registers[i]];
		walk->known |= (moment->register_mask >> walk->mode->registers[i] & 1) << i;
	}
	walk->lacks_registers = !(moment->register_mask & 1 << DSTRACE_REG_BP);
	walk->dwfl = modules_open();
	walk->no_memory = !walk->dwfl || !attach(walk);
	while (!walk->no_memory) {
		if (dwfl_getthread_frames(walk->dwfl, 1, take_frame, walk) != DWARF_CB_ABORT ||
		    !walk->restart)
			break;
	}
	dwfl_end(walk->dwfl);
}

int dstrace_real_stack_open(struct dstrace_trace *trace, struct dstrace_symbols *symbols,
			    const struct dstrace_moment *moment, struct dstrace_real_stack **stack,
			    struct dstrace_error *error)
{
	struct walk *walk = calloc(1, sizeof(*walk));

	*stack = NULL;
	if (!walk)
		return dstrace_no_memory(error);
	walk->trace = trace;
	walk->symbols = symbols;
	walk->moment = moment;
	walk->mode = moment->is_32_bit ? &mode_32 : &mode_64;
	if (moment->register_mask & 1 << DSTRACE_REG_IP)
		unwind(walk);
	if (walk->no_memory) {
		dstrace_real_stack_close(&walk->shown);
		return dstrace_no_memory(error);
	}
	walk->shown.size = sizeof(walk->shown);
	walk->shown.frames = walk->frames.at;
	walk->shown.depth = walk->frames.count;
	*stack = &walk->shown;
	return 0;
}

void dstrace_real_stack_close(struct dstrace_real_stack *stack)
{
	struct walk *walk = (struct walk *)stack;

	if (walk)
		free(walk->frames.at);
	free(walk);
}
