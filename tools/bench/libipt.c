// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "libipt.h"

#define BATCH 1024

void libipt_init(struct libipt *libipt, struct pt_cpu cpu)
{
	*libipt = (struct libipt){ .image = pt_image_alloc(NULL),
				   .sections = pt_iscache_alloc(NULL) };
	if (!libipt->image || !libipt->sections)
		errx(1, "out of memory");
	pt_iscache_set_limit(libipt->sections, 1 << 30);
	pt_config_init(&libipt->config);
	libipt->config.cpu = cpu;
	pt_cpu_errata(&libipt->config.errata, &cpu);
	/* Or it would run through direct branches without a word. */
	libipt->config.flags.variant.block.end_on_call = 1;
	libipt->config.flags.variant.block.end_on_jump = 1;
}

void libipt_map(struct libipt *libipt, const char *path, uint64_t offset, uint64_t size,
		uint64_t address)
{
	int id = pt_iscache_add_file(libipt->sections, path, offset, size, address);

	if (id < 0 || pt_image_add_cached(libipt->image, libipt->sections, id, NULL) < 0)
		errx(1, "libipt cannot load %s", path);
}

/* libipt does not say whether a block's last branch was taken, so each transition is an edge. */
static void count_blocks(struct libipt *libipt, struct pt_block_decoder *decoder, int status)
{
	struct dstrace_branch batch[BATCH];
	struct pt_block block = { 0 };
	struct pt_event event;
	size_t count = 0;

	while (status >= 0) {
		uint64_t from = block.end_ip;

		if (status & pts_event_pending) {
			status = pt_blk_event(decoder, &event, sizeof(event));
			continue;
		}
		status = pt_blk_next(decoder, &block, sizeof(block));
		batch[count] = (struct dstrace_branch){ from, block.ip, 0 };
		count += block.ninsn > 0;
		if (count == BATCH || status < 0) {
			if (!tally_add(&libipt->tally, NULL, batch, count, 1))
				errx(1, "out of memory");
			count = 0;
		}
	}
}

void libipt_count(struct libipt *libipt)
{
	struct pt_block_decoder *decoder = pt_blk_alloc_decoder(&libipt->config);
	uint64_t synced = UINT64_MAX, offset;
	int status;

	if (!decoder || pt_blk_set_image(decoder, libipt->image) < 0)
		errx(1, "libipt has no decoder");
	while ((status = pt_blk_sync_forward(decoder)) != -pte_eos) {
		if (pt_blk_get_sync_offset(decoder, &offset) < 0 || offset == synced)
			errx(1, "libipt cannot go on: %s", pt_errstr(pt_errcode(status)));
		synced = offset;
		count_blocks(libipt, decoder, status);
	}
	tally_pack(&libipt->tally);
}
