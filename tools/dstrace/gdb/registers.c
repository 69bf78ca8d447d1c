// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "registers.h"

#define NOWHERE	     (-1)
#define FXSAVE_MXCSR 24
#define FXSAVE_XMM   160

/* One register, or @count that have the same @name but for a number from 0 on. */
struct reg {
	const char *name;
	const char *type; /* NULL if @name begins a feature */
	int bits;
	int in_moment; /* an enum dstrace_register */
	int in_core;   /* the index of its word */
	int count;
	int in_fxsave; /* the offset, or 0 */
};

/* clang-format off */
#define FEATURE(title)		{ .name = "org.gnu.gdb.i386." title }
#define UNKNOWN(name)		{ name, "int", 32, NOWHERE, .in_core = NOWHERE }
#define SEGMENT(name, word)	{ name, "int32", 32, NOWHERE, .in_core = (word) }
#define NUMBERED(number, word)	{ "r" #number, "int64", 64, DSTRACE_REG_R8 + (number) - 8, .in_core = (word) }
#define X87 \
	{ "st", "i387_ext", 80, NOWHERE, NOWHERE, .count = 8 }, UNKNOWN("fctrl"), UNKNOWN("fstat"), \
	UNKNOWN("ftag"), UNKNOWN("fiseg"), UNKNOWN("fioff"), UNKNOWN("foseg"), UNKNOWN("fooff"), \
	UNKNOWN("fop")
#define SSE(count) \
	FEATURE("sse"), { "xmm", "uint128", 128, NOWHERE, NOWHERE, count, FXSAVE_XMM }, \
	{ "mxcsr", "int", 32, NOWHERE, NOWHERE, 0, FXSAVE_MXCSR }

static const struct reg registers_64[] = {
	FEATURE("core"),
	{ "rax", "int64", 64, DSTRACE_REG_AX, .in_core = 10 },
	{ "rbx", "int64", 64, DSTRACE_REG_BX, .in_core = 5 },
	{ "rcx", "int64", 64, DSTRACE_REG_CX, .in_core = 11 },
	{ "rdx", "int64", 64, DSTRACE_REG_DX, .in_core = 12 },
	{ "rsi", "int64", 64, DSTRACE_REG_SI, .in_core = 13 },
	{ "rdi", "int64", 64, DSTRACE_REG_DI, .in_core = 14 },
	{ "rbp", "data_ptr", 64, DSTRACE_REG_BP, .in_core = 4 },
	{ "rsp", "data_ptr", 64, DSTRACE_REG_SP, .in_core = 19 },
	NUMBERED(8, 9), NUMBERED(9, 8), NUMBERED(10, 7), NUMBERED(11, 6),
	NUMBERED(12, 3), NUMBERED(13, 2), NUMBERED(14, 1), NUMBERED(15, 0),
	{ "rip", "code_ptr", 64, DSTRACE_REG_IP, .in_core = 16 },
	{ "eflags", "int32", 32, DSTRACE_REG_FLAGS, .in_core = 18 },
	SEGMENT("cs", 17), SEGMENT("ss", 20), SEGMENT("ds", 23),
	SEGMENT("es", 24), SEGMENT("fs", 25), SEGMENT("gs", 26),
	X87, SSE(16),
	FEATURE("linux"), { "orig_rax", "int", 64, NOWHERE, .in_core = 15 },
	FEATURE("segments"), { "fs_base", "int", 64, NOWHERE, .in_core = 21 }, { "gs_base", "int", 64, NOWHERE, .in_core = 22 },
	{ 0 },
};

static const struct reg registers_32[] = {
	FEATURE("core"),
	{ "eax", "int32", 32, DSTRACE_REG_AX, .in_core = 6 },
	{ "ecx", "int32", 32, DSTRACE_REG_CX, .in_core = 1 },
	{ "edx", "int32", 32, DSTRACE_REG_DX, .in_core = 2 },
	{ "ebx", "int32", 32, DSTRACE_REG_BX, .in_core = 0 },
	{ "esp", "data_ptr", 32, DSTRACE_REG_SP, .in_core = 15 },
	{ "ebp", "data_ptr", 32, DSTRACE_REG_BP, .in_core = 5 },
	{ "esi", "int32", 32, DSTRACE_REG_SI, .in_core = 3 },
	{ "edi", "int32", 32, DSTRACE_REG_DI, .in_core = 4 },
	{ "eip", "code_ptr", 32, DSTRACE_REG_IP, .in_core = 12 },
	{ "eflags", "int32", 32, DSTRACE_REG_FLAGS, .in_core = 14 },
	SEGMENT("cs", 13), SEGMENT("ss", 16), SEGMENT("ds", 7),
	SEGMENT("es", 8), SEGMENT("fs", 9), SEGMENT("gs", 10),
	X87, SSE(8),
	FEATURE("linux"), { "orig_eax", "int", 32, NOWHERE, .in_core = 11 },
	{ 0 },
};
/* clang-format on */

static const struct reg *first_register(const struct session *session)
{
	return session->modules.is_32_bit ? registers_32 : registers_64;
}

void registers_describe(const struct session *session, FILE *out)
{
	(void)fprintf(out, "<target><architecture>%s</architecture><osabi>GNU/Linux</osabi>",
		      session->modules.is_32_bit ? "i386" : "i386:x86-64");
	for (const struct reg *reg = first_register(session); reg->name; reg++) {
		if (!reg->type)
			(void)fprintf(out, "%s<feature name=\"%s\">",
				      reg == first_register(session) ? "" : "</feature>",
				      reg->name);
		for (int i = 0; reg->type && i < (reg->count ?: 1); i++)
			(void)fprintf(out, "<reg name=\"%s%.*d\" bitsize=\"%d\" type=\"%s\"/>",
				      reg->name, !!reg->count, i, reg->bits, reg->type);
	}
	/* The script counts frames in it. */
	(void)fputs("</feature><feature name=\"dstrace\">"
		    "<reg name=\"dstrace_frame\" bitsize=\"32\" type=\"int32\" group=\"system\"/>"
		    "</feature></target>",
		    out);
}

/* Under emulation a core file has the registers of the translator, which stands elsewhere. */
static const struct core_thread *find_in_core(const struct session *session,
					      const struct thread *thread)
{
	const struct core_thread *dumped = core_thread(&session->core, thread->recorded->tid);
	size_t word = session->modules.is_32_bit ? 4 : 8;
	const struct reg *pc = first_register(session);

	while (pc->in_moment != DSTRACE_REG_IP)
		pc++;
	return dumped && !memcmp(dumped->general + pc->in_core * word, &thread->end_pc, word)
		       ? dumped
		       : NULL;
}

bool registers_are_known(const struct session *session, const struct thread *thread)
{
	return (thread->moment && thread->moment->register_mask & 1 << DSTRACE_REG_SP) ||
	       find_in_core(session, thread);
}

/* Or NULL. */
static const void *find_value(const struct session *session, const struct thread *thread,
			      const struct reg *reg)
{
	const struct dstrace_moment *moment = thread->moment;
	const struct core_thread *dumped;

	if (reg->in_moment == DSTRACE_REG_IP)
		return &thread->pc;
	if (!session_shows_data(session))
		return NULL;
	if (moment && reg->in_moment != NOWHERE && moment->register_mask & 1 << reg->in_moment)
		return &moment->registers[reg->in_moment];
	dumped = find_in_core(session, thread);
	if (dumped && reg->in_core != NOWHERE)
		return dumped->general +
		       (size_t)reg->in_core * (session->modules.is_32_bit ? 4 : 8);
	return dumped && dumped->fxsave && reg->in_fxsave ? dumped->fxsave + reg->in_fxsave : NULL;
}

void registers_put(const struct session *session, const struct thread *thread, FILE *out)
{
	for (const struct reg *reg = first_register(session); reg->name; reg++) {
		const uint8_t *value = reg->type ? find_value(session, thread, reg) : NULL;

		for (int i = 0; i < reg->bits / 8 * (reg->count ?: 1); i++) {
			if (value)
				(void)fprintf(out, "%02x", value[i]);
			else
				(void)fputs_unlocked("xx", out);
		}
	}
	(void)fputs("00000000", out);
}
