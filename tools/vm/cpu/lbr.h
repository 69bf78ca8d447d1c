/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of the last branch records, which make Linux offer LBR. Nothing is recorded. */
#ifndef VM_LBR_H
#define VM_LBR_H

#include "types.h"

#define LBR_DEPTH 32

struct lbr {
	u64 filter; /* MSR_LBR_SELECT */
	u64 top;
	u64 from[LBR_DEPTH], to[LBR_DEPTH];
};

/* NULL unless there is QUIRK_LBR, and @number is one of them. */
u64 *lbr_register(struct lbr *lbr, u32 number);

#endif
