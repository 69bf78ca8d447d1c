// SPDX-License-Identifier: GPL-2.0
/* Maps the MSR numbers of the last branch records (LBR) to their storage. */
#include "lbr.h"

#include "config.h"

#define MSR_CORE2_FROM 0x40
#define MSR_CORE2_TO   0x60
#define MSR_FILTER     0x1c8
#define MSR_TOP	       0x1c9
#define MSR_FROM       0x680
#define MSR_TO	       0x6c0

#define CORE2_DEPTH 8

u64 *lbr_register(struct lbr *lbr, u32 number)
{
	bool is_core2 = config.model->events == &core2_events;
	u32 from = number - (is_core2 ? MSR_CORE2_FROM : MSR_FROM);
	u32 to = number - (is_core2 ? MSR_CORE2_TO : MSR_TO);
	u32 depth = is_core2 ? CORE2_DEPTH : LBR_DEPTH;

	if (!config.has[QUIRK_LBR])
		return NULL;
	if (number == MSR_TOP)
		return &lbr->top;
	if (number == MSR_FILTER && !is_core2)
		return &lbr->filter;
	if (from < depth)
		return &lbr->from[from];
	return to < depth ? &lbr->to[to] : NULL;
}
