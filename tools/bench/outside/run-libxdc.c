// SPDX-License-Identifier: GPL-2.0
/*
 * run-libxdc LIBRARY X TRACE: has libxdc decode a trace in one call. It prints the hash of the
 * bitmap, which libxdc's own tests list for their traces.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "xdc.h"

int main(int argc, char **argv)
{
	static uint8_t bitmap[BITMAP_SIZE];
	struct pages pages;
	struct xdc xdc;

	if (argc != 4)
		errx(2, "usage: run-libxdc LIBRARY X TRACE");
	pages = pages_open(argv[2]);
	xdc = xdc_open(argv[1], &pages, bitmap);
	xdc_decode(&xdc, bytes_read(argv[3]));
	printf("%#" PRIx64 "\n", xdc.hash_bitmap(xdc.decoder));
	return 0;
}
