// SPDX-License-Identifier: GPL-2.0
/* run-libipt X TRACE: has libipt's block decoder count the edges, and prints how many blocks ran.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "../libipt.h"
#include "input.h"

/* A bare trace does not name its CPU. This one has the errata that most have. */
#define SKYLAKE ((struct pt_cpu){ pcv_intel, 6, 0x5e, 0 })

int main(int argc, char **argv)
{
	struct libipt libipt;
	uint64_t blocks = 0;
	struct pages pages;
	struct bytes trace;

	if (argc != 3)
		errx(2, "usage: run-libipt X TRACE");
	pages = pages_open(argv[1]);
	trace = bytes_read(argv[2]);
	libipt_init(&libipt, SKYLAKE);
	libipt.config.begin = trace.at;
	libipt.config.end = trace.at + trace.size;
	for (const struct span *span = pages.spans; span < pages.spans + pages.count; span++)
		libipt_map(&libipt, pages.dump_path, span->offset, span->size, span->address);
	libipt_count(&libipt);
	for (size_t i = 0; i < libipt.tally.count; i++)
		blocks += libipt.tally.slots[i].count;
	printf("%" PRIu64 "\n", blocks);
	return 0;
}
