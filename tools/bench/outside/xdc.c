// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>

#include "xdc.h"

/* Of libxdc's interface. */
#define VERSION	     1
#define END_MARK     0x55
#define FILTERS	     4
#define LAST_SUCCESS 1 /* one with an overflow */
#define PAGE_MISSING 2

static void *find(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		errx(1, "that is no libxdc: %s", dlerror());
	return function;
}

static const void *fetch_page(void *pages, uint64_t address, bool *found)
{
	const void *page = pages_find(pages, address);

	*found = page;
	return page;
}

struct xdc xdc_open(const char *path, struct pages *pages, uint8_t bitmap[BITMAP_SIZE])
{
	uint64_t filters[FILTERS][2] = { { pages->start, pages->end } };
	void *library = dlopen(path, RTLD_LAZY);
	void *(*init)(uint64_t(*filters)[2], typeof(fetch_page) *fetch, void *context, void *bitmap,
		      size_t bitmap_size);
	uint16_t (*version)(void);
	struct xdc xdc;

	if (!library)
		errx(1, "cannot load libxdc: %s", dlerror());
	version = find(library, "libxdc_get_release_version");
	if (version() != VERSION)
		errx(1, "%s has version %d of the interface, not %d", path, version(), VERSION);
	init = find(library, "libxdc_init");
	xdc = (struct xdc){
		.decoder = init(filters, fetch_page, pages, bitmap, BITMAP_SIZE),
		.decode = find(library, "libxdc_decode"),
		.reset_bitmap = find(library, "libxdc_bitmap_reset"),
		.hash_bitmap = find(library, "libxdc_bitmap_get_hash"),
	};
	if (!xdc.decoder)
		errx(1, "libxdc has no decoder");
	return xdc;
}

/* It stops at its first error, and the time for a part of a trace would mean nothing. */
void xdc_decode(const struct xdc *xdc, struct bytes trace)
{
	int result;

	trace.at[trace.size] = END_MARK;
	result = xdc->decode(xdc->decoder, trace.at, trace.size);
	if (result > LAST_SUCCESS)
		errx(1, "libxdc gives up at %s",
		     result == PAGE_MISSING ? "a page that is not in the dump" : "a packet");
}
