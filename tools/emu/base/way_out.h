/* SPDX-License-Identifier: GPL-2.0 */
/* Setting the mask and all registers without rt_sigreturn, which forgets the deadline of a sleep.
 */
#ifndef DSTRACE_EMU_BASE_WAY_OUT_H
#define DSTRACE_EMU_BASE_WAY_OUT_H

#include <string.h>

#include "base/state.h"

/* A signal that is pending finds the thread on the stack that @way names, at way_out_return. */
NORETURN void take_way_out(struct way_out *way) __attribute__((visibility("hidden")));
extern const char way_out_return[] __attribute__((visibility("hidden")));

_Static_assert(offsetof(struct way_out, rip) == offsetof(struct regs, rsp), "the same order");
_Static_assert(offsetof(struct way_out, mask) == 160, "see switch.S");

static inline struct way_out way_out_make(const struct regs *regs, uint16_t cs, uint64_t mask)
{
	struct way_out way = { .rip = regs->rip,
			       .cs = cs,
			       .rflags = regs->rflags,
			       .rsp = regs->rsp,
			       .ss = DATA_SELECTOR,
			       .mask = mask };

	memcpy(&way, regs, offsetof(struct regs, rsp));
	return way;
}

static inline struct regs way_out_regs(const struct way_out *way)
{
	struct regs regs = { .rsp = way->rsp, .rip = way->rip, .rflags = way->rflags };

	memcpy(&regs, way, offsetof(struct regs, rsp));
	return regs;
}

#endif
