/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The instructions that the plugin must watch or emulate: branches, CPUID, MSR accesses and so on.
 */
#ifndef VM_INSN_H
#define VM_INSN_H

#include "types.h"

enum insn_kind {
	INSN_PLAIN,

	INSN_CPUID,
	INSN_RDMSR,
	INSN_RDPMC,
	INSN_LIDT,
	INSN_PAUSE,
	INSN_PTWRITE,
	INSN_CMPXCHG8B, /* CMPXCHG8B or CMPXCHG16B */

	/* Each of the rest is the last of its block. */
	INSN_WRMSR,
	INSN_WRITE_CR3,
	INSN_REP,
	INSN_JUMP,
	INSN_CALL,
	INSN_INDIRECT_JUMP,
	INSN_INDIRECT_CALL,
	INSN_RETURN,
	INSN_CONDITIONAL,
	INSN_CONDITIONAL_TO_NEXT, /* its target is the next instruction, taken or not */
	INSN_FAR,		  /* a jump, call or return within one ring */
	INSN_SYSCALL,
	INSN_SYSRET,
	INSN_IRET,
	INSN_INT,
};

/* Fits in the pointer that QEMU passes to a callback, so that translation allocates nothing. */
struct insn {
	int64_t address : 48;
	u64 size : 4;
	u64 kind : 5;
	u64 condition : 5;
	u64 counts_in_ecx : 1;
};

struct insn insn_decode(u64 address, const u8 *code, size_t size);

/* For INSN_CONDITIONAL_TO_NEXT. @rflags and @rcx are the values after the branch. */
bool insn_was_taken(struct insn branch, u64 rflags, u64 rcx);

static inline u64 insn_end(struct insn insn)
{
	return (u64)insn.address + insn.size;
}

static inline bool insn_is_branch(struct insn insn)
{
	return insn.kind >= INSN_JUMP;
}

static inline bool insn_is_far(struct insn insn)
{
	return insn.kind >= INSN_FAR;
}

#endif
