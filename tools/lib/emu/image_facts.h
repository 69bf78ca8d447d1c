/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
#ifndef DSTRACE_EMU_IMAGE_FACTS_H
#define DSTRACE_EMU_IMAGE_FACTS_H

#include <stdint.h>

/* What the recorder writes into the translator's variable emu_facts when it links an image. */
struct image_facts {
	uint64_t base;
	uint64_t size;
	uint64_t clock_offset; /* of clock_gettime() in the 64-bit vDSO, or 0 */
	uint64_t pool_inode;
	char pool_path[64];
};

#endif
