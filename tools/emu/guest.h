/* SPDX-License-Identifier: GPL-2.0 */
/* The emulated program's registers and memory, for the calling thread. */
#ifndef EMU_GUEST_H
#define EMU_GUEST_H

#include "qemu.h"

enum guest_register {
	GUEST_IP,
	GUEST_SP,
	GUEST_FLAG_RULE, /* how QEMU derives the flags from the last operands */
	GUEST_SPARE,	 /* 64 bits that the program cannot reach */
	GUEST_REGISTERS,
};

extern bool guest_is_64;

/* The generator's own variables. They exist from the first translation on. */
struct tcg_temp *guest_state_temp(void);
struct tcg_temp *guest_register_temp(enum guest_register which);

/* Only generated code knows where the registers are. It must tell, once, before those below. */
void guest_found_state(void *state);

uint64_t guest_read(enum guest_register which);
void **guest_spare(void);

static inline size_t guest_word_size(void)
{
	return guest_is_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* Drops the sign that QEMU extends on a 32-bit program's values. */
static inline uint64_t guest_word(uint64_t value)
{
	return guest_is_64 ? value : (uint32_t)value;
}

/* Pointers to the strings of an argv or envp, for free(); NULL if any cannot be read. */
char **guest_strings(uint64_t address);

#endif
