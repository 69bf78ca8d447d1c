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

/* The storage of MSR @number, or NULL if that is no LBR register or QUIRK_LBR is off. */
u64 *lbr_register(struct lbr *lbr, u32 number);

#endif
