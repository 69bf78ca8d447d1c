/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* A hash of a file's content, and what else a recording knows about which file was mapped. */
#ifndef DSTRACE_BASE_DIGEST_H
#define DSTRACE_BASE_DIGEST_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* XXH128, or all zeros for none. */
struct digest {
	uint8_t bytes[16];
};

static inline bool digest_equal(const struct digest *a, const struct digest *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* In the digest of a program, the first half stands for its code. See store/file_id.h. */
#define CODE_DIGEST_SIZE 8

static inline bool digest_has_same_code(const struct digest *a, const struct digest *b)
{
	return !memcmp(a, b, CODE_DIGEST_SIZE);
}

static inline bool digest_is_set(const struct digest *digest)
{
	return !digest_equal(digest, &(struct digest){ 0 });
}

/* What tells a file from others at the same path, beside its build id. */
struct file_proof {
	bool noted;	      /* the recorder looked for the file, and set @digest if it found it */
	struct digest digest; /* see store/file_id.h */
	uint64_t device;      /* these three are all that perf and dstrace 0.1 record; or 0 */
	uint64_t inode;
	uint64_t generation;
	uint64_t ticket; /* of a later note that has the digest; or 0 */
};

static inline bool file_proof_equal(const struct file_proof *a, const struct file_proof *b)
{
	return a->noted == b->noted && digest_equal(&a->digest, &b->digest) &&
	       a->device == b->device && a->inode == b->inode && a->generation == b->generation &&
	       a->ticket == b->ticket;
}

#endif
