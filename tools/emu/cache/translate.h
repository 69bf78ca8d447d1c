/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_EMU_CACHE_TRANSLATE_H
#define DSTRACE_EMU_CACHE_TRANSLATE_H

#include "cache/block.h"

/* Writes the code of fragment @number, which is entered with the index in the stolen register. */
void translate_block(const struct block *block, uint32_t number);

#endif
