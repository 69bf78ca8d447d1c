// SPDX-License-Identifier: GPL-2.0
#include "branch.h"

#include <Zydis/Zydis.h>
#include <errno.h>
#include <stdint.h>
#include <sys/ptrace.h>

static bool decode(pid_t tid, const struct user_regs_struct *regs, ZydisDecodedInstruction *insn)
{
	size_t skip = IP_OF(regs) % sizeof(long);
	ZydisDecoder decoder;
	long words[24 / sizeof(long)];

	if (IS_32_BIT(regs))
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

	/* A word at a time, since the next page may be unmapped. */
	for (size_t i = 0; i < sizeof(words) / sizeof(long); i++) {
		ZyanStatus status;

		errno = 0;
		words[i] = ptrace(PTRACE_PEEKTEXT, tid,
				  (unsigned long)IP_OF(regs) - skip + i * sizeof(long), NULL);
		if (errno)
			return false;
		status = ZydisDecoderDecodeInstruction(&decoder, NULL, (char *)words + skip,
						       (i + 1) * sizeof(long) - skip, insn);
		if (status != ZYDIS_STATUS_NO_MORE_DATA)
			return ZYAN_SUCCESS(status);
	}
	return false;
}

/* From the flags, because a branch to the next instruction lands there either way. */
static bool condition_holds(const ZydisDecodedInstruction *insn,
			    const struct user_regs_struct *regs)
{
	bool cf = regs->eflags & ZYDIS_CPUFLAG_CF, pf = regs->eflags & ZYDIS_CPUFLAG_PF;
	bool zf = regs->eflags & ZYDIS_CPUFLAG_ZF, sf = regs->eflags & ZYDIS_CPUFLAG_SF;
	bool of = regs->eflags & ZYDIS_CPUFLAG_OF;
	uint64_t count = CX_OF(regs) & UINT64_MAX >> (64 - insn->address_width);

	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_JO:
		return of;
	case ZYDIS_MNEMONIC_JNO:
		return !of;
	case ZYDIS_MNEMONIC_JB:
		return cf;
	case ZYDIS_MNEMONIC_JNB:
		return !cf;
	case ZYDIS_MNEMONIC_JZ:
		return zf;
	case ZYDIS_MNEMONIC_JNZ:
		return !zf;
	case ZYDIS_MNEMONIC_JBE:
		return cf || zf;
	case ZYDIS_MNEMONIC_JNBE:
		return !cf && !zf;
	case ZYDIS_MNEMONIC_JS:
		return sf;
	case ZYDIS_MNEMONIC_JNS:
		return !sf;
	case ZYDIS_MNEMONIC_JP:
		return pf;
	case ZYDIS_MNEMONIC_JNP:
		return !pf;
	case ZYDIS_MNEMONIC_JL:
		return sf != of;
	case ZYDIS_MNEMONIC_JNL:
		return sf == of;
	case ZYDIS_MNEMONIC_JLE:
		return zf || sf != of;
	case ZYDIS_MNEMONIC_JNLE:
		return !zf && sf == of;
	case ZYDIS_MNEMONIC_JCXZ:
	case ZYDIS_MNEMONIC_JECXZ:
	case ZYDIS_MNEMONIC_JRCXZ:
		return count == 0;
	case ZYDIS_MNEMONIC_LOOP:
		return count != 1;
	case ZYDIS_MNEMONIC_LOOPE:
		return count != 1 && zf;
	case ZYDIS_MNEMONIC_LOOPNE:
		return count != 1 && !zf;
	default: /* Zydis files XBEGIN here too */
		return false;
	}
}

bool about_to_branch(pid_t tid, const struct user_regs_struct *regs)
{
	ZydisDecodedInstruction insn;

	if (!decode(tid, regs, &insn))
		return false;

	switch (insn.meta.category) {
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return true;
	case ZYDIS_CATEGORY_COND_BR:
		return condition_holds(&insn, regs);
	default:
		return false;
	}
}
