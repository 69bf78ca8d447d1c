// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Each BTS record stands alone, so mappings and gaps make no difference to this decoder. */
#include <stdlib.h>
#include <sys/param.h>

#include "backend_bts/bts_self.h"
#include "decode/bts.h"

#define BATCH_RECORDS 1024

struct bts_self {
	const struct bts_record *records;
	size_t left;
	struct dstrace_branch branches[BATCH_RECORDS];
};

static void ask(struct dstrace_recorder_options *options UNUSED)
{
}

static void *open_decoder(const struct dstrace_ioc_info *info UNUSED)
{
	return calloc(1, sizeof(struct bts_self));
}

static bool take_map(void *decoder UNUSED, const struct dstrace_log_map *map UNUSED)
{
	return true;
}

static bool feed(void *decoder, const void *bytes, size_t size)
{
	struct bts_self *bts = decoder;

	bts->records = bytes;
	bts->left = size / sizeof(*bts->records);
	return true;
}

static int next(void *decoder, struct self_batch *batch)
{
	struct bts_self *bts = decoder;
	size_t count = MIN(bts->left, BATCH_RECORDS);

	*batch = (struct self_batch){
		.branches = bts->branches,
		.count = bts_decode(bts->records, count, false, BTS_ZERO_IS_KERNEL, bts->branches),
	};
	bts->records += count;
	bts->left -= count;
	return count > 0;
}

static void skip_gap(void *decoder UNUSED)
{
}

const struct self_decoder_ops bts_self_decoder_ops = {
	ask, open_decoder, take_map, feed, next, skip_gap, free,
};
