/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Telling one program or library from every other. A build id alone does not: it survives a patch
 * of the code, and GNU ld leaves the symbol table out of it. So a file is known by its build id and
 * a digest. Half of that is of its code, which stripping leaves alone, and half of its functions'
 * symbols, or zeros if it has none. A file with no build id has a digest of all of it.
 */
#ifndef DSTRACE_STORE_FILE_ID_H
#define DSTRACE_STORE_FILE_ID_H

#include "base/digest.h"
#include "store/part.h"

struct file_id {
	struct build_id build_id;
	struct digest digest;
};

/* The build id in 40 hexadecimal digits, a dash, and the digest in 32. */
#define FILE_KEY_BUILD_ID 40
#define FILE_KEY_SIZE	  (FILE_KEY_BUILD_ID + 1 + 32 + 1)

/* @elf is that of @part. Returns 0 or a negative errno. */
int file_id_read(struct file_id *id, const struct part *part, Elf *elf);

/* The same for a whole file that is not mapped. -ENOEXEC if it is no ELF file. */
int file_id_of_part(struct file_id *id, const struct part *part);

static inline bool file_id_equal(const struct file_id *a, const struct file_id *b)
{
	return build_id_equal(&a->build_id, &b->build_id) && digest_equal(&a->digest, &b->digest);
}

/* Whether @found is @wanted, perhaps before or after it was stripped. */
bool file_id_fits(const struct file_id *found, const struct file_id *wanted);

/* The name of the file in the cache and in an archive. */
void file_id_key(const struct file_id *id, char key[FILE_KEY_SIZE]);

struct digest digest_of(const void *bytes, size_t size);
int digest_of_part(const struct part *part, struct digest *digest);

/* Writes 2 * @size digits and a NUL. */
void format_hex(char *to, const uint8_t *bytes, size_t size);

#endif
