/* SPDX-License-Identifier: GPL-2.0 */
/* Counting edges with libipt's block decoder. These functions exit on an error. */
#ifndef BENCH_LIBIPT_H
#define BENCH_LIBIPT_H

#include <intel-pt.h>

#include "decode/tally.h"

struct libipt {
	struct pt_config config; /* the caller sets its @begin and @end */
	struct pt_image *image;
	struct pt_image_section_cache *sections;
	struct tally tally;
};

void libipt_init(struct libipt *libipt, struct pt_cpu cpu);
void libipt_map(struct libipt *libipt, const char *path, uint64_t offset, uint64_t size,
		uint64_t address);

/* Leaves the edges in the first slots of the tally. */
void libipt_count(struct libipt *libipt);

#endif
