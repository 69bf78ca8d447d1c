/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A frame, as the library keeps it. */
#ifndef DSTRACE_CALLS_FRAME_H
#define DSTRACE_CALLS_FRAME_H

#include "calls/sites.h"

#define SHORTEST_CALL 2
#define LONGEST_CALL  7

/* An address, and what is there. */
struct end {
	uint64_t address;
	struct site site;
};

struct frame {
	struct dstrace_frame shown;
	const void *function;
	uint64_t return_address; /* 0 if unknown; for a signal, where the thread had last landed */
	uint64_t setjmp_return;	 /* of the last that this frame called */
	uint64_t last_return;	 /* of any call that it made */
	bool inexact;		 /* the length of the call is unknown, and so is @return_address */
	bool is_setjmp;
	bool unwinds; /* it is longjmp, or the like */
	bool binds;   /* the dynamic linker's resolver, whose place the real callee takes */

	/* A branch of this frame that is on its way through stubs and thunks. */
	bool underway;
	bool lazy;
	struct end origin;
};

static inline bool is_named(const struct end *end)
{
	return end->site.location->function;
}

static inline bool returns_to(const struct frame *frame, uint64_t address)
{
	if (frame->inexact)
		return address - frame->shown.site - SHORTEST_CALL <= LONGEST_CALL - SHORTEST_CALL;
	return frame->return_address == address && frame->shown.entry != DSTRACE_ENTRY_SIGNAL;
}

#endif
