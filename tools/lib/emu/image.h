/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The translator as a program, in two memory files. The one that is executed is an empty PIE, which
 * names the other, the linked image, as its dynamic loader. So the kernel picks the random
 * addresses of a PIE and its heap, and the executed file can be unmapped, as changing
 * /proc/self/exe requires.
 */
#ifndef DSTRACE_EMU_IMAGE_H
#define DSTRACE_EMU_IMAGE_H

#include "emu/image_link.h"
#include "emu/pool.h"

/* They must stay open for as long as the trace runs. */
struct image_files {
	int program;
	int loader;
	uint64_t base; /* where it is linked */
};

#define NO_IMAGE_FILES ((struct image_files){ -1, -1, 0 })

/* It needs @header's path and inode, and sets those of the image. Close @files even if it fails. */
int image_make(struct pool *header, struct image_files *files, struct dstrace_error *error);
void image_close_files(const struct image_files *files);

#define IMAGE_ALIGNMENT (1ULL << 30)

/* A random place that is free in most programs, and that sanitizers take for the program's own. */
uint64_t image_choose_base(void);

/* image_link(), and then it fills in the image's struct image_facts. */
int image_build(struct image *image, uint64_t base, const struct pool *header,
		struct dstrace_error *error);

#endif
