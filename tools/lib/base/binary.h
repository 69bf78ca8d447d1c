/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Opening ELF files, and telling which build they are. */
#ifndef DSTRACE_BASE_BINARY_H
#define DSTRACE_BASE_BINARY_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

/* As much of a build id as perf.data has room for, padded with zeros. */
struct build_id {
	uint8_t size; /* 0 if there is none */
	uint8_t bytes[20];
};

/* Older versions of perf record no size, so only the bytes count. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

void build_id_set(struct build_id *id, const void *bytes, size_t size);

/* Looks through a run of ELF notes, each padded to @alignment. */
void build_id_from_notes(struct build_id *id, const void *notes, size_t size, size_t alignment);

void build_id_from_binary(struct build_id *id, Elf *elf);

/* These return NULL and set errno. The handle holds no descriptor, and ends with elf_end(). */
Elf *binary_open(const char *path, struct stat *status);
Elf *binary_open_image(void *image, size_t size);

/* The size of the ELF image at @image, judged by its header; 0 if it is none. */
size_t binary_image_size(const void *image);

/* A copy of the vDSO of this process, to be freed; or NULL. */
void *binary_copy_vdso(size_t *size);

#endif
