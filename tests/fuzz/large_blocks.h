/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LARGE_BLOCKS_H
#define LARGE_BLOCKS_H

#include <stddef.h>

/* The leak checker does not know of them. */
size_t large_blocks_in_use(void);

#endif
