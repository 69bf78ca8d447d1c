/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Blocks that one thread has decoded, for the others. It needs no lock, since nothing leaves it. */
#ifndef DSTRACE_DECODE_BLOCK_POOL_H
#define DSTRACE_DECODE_BLOCK_POOL_H

#include "decode/blocks.h"

#define BLOCK_POOL_ROOM (1 << 16)

/* It ends with free(). NULL if there is no memory. */
struct block_pool *block_pool_open(void);

/* NULL if it has none at @address. */
const struct block *block_pool_find(const struct block_pool *pool,
				    const struct dstrace_space *space, uint64_t address,
				    unsigned int bits);

/* Does nothing if the pool is full, or if @block is transient. */
void block_pool_add(struct block_pool *pool, const struct dstrace_space *space,
		    const struct block *block, unsigned int bits);

#endif
