/* SPDX-License-Identifier: GPL-2.0 */
/* libxdc, loaded at run time from where the user built it. These functions exit on an error. */
#ifndef BENCH_OUTSIDE_XDC_H
#define BENCH_OUTSIDE_XDC_H

#include "input.h"

/* As in its authors' own measurements. */
#define BITMAP_SIZE (64 << 10)

struct xdc {
	void *decoder;
	int (*decode)(void *decoder, uint8_t *trace, size_t size);
	void (*reset_bitmap)(void *decoder);
	uint64_t (*hash_bitmap)(void *decoder);
};

/* @path is that of libxdc.so. The address filter is from the first of @pages to the last. */
struct xdc xdc_open(const char *path, struct pages *pages, uint8_t bitmap[BITMAP_SIZE]);

/* Overwrites the byte after @trace. */
void xdc_decode(const struct xdc *xdc, struct bytes trace);

#endif
