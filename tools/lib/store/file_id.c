// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <gelf.h>
#include <stdio.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "store/file_id.h"

static struct digest from_hash(XXH128_hash_t hash)
{
	XXH128_canonical_t canonical;
	struct digest digest;

	XXH128_canonicalFromHash(&canonical, hash);
	memcpy(digest.bytes, canonical.digest, sizeof(digest.bytes));
	return digest;
}

struct digest digest_of(const void *bytes, size_t size)
{
	return from_hash(XXH3_128bits(bytes, size));
}

/* It reads, since pages that were touched through the mapping would count as our memory. */
static int hash_range(XXH3_state_t *state, const struct part *part, uint64_t at, uint64_t end)
{
	char buffer[32 << 10];
	int err = 0;

	for (end = MIN(end, part->size); at < end && !err; at += sizeof(buffer)) {
		size_t size = MIN(end - at, sizeof(buffer));

		err = part_read(part, at, buffer, size);
		if (!err)
			XXH3_128bits_update(state, buffer, size);
	}
	return err;
}

int digest_of_part(const struct part *part, struct digest *digest)
{
	XXH3_state_t state = { 0 };
	int err;

	XXH3_128bits_reset(&state);
	err = hash_range(&state, part, 0, part->size);
	*digest = from_hash(XXH3_128bits_digest(&state));
	return err;
}

static int hash_code(XXH3_state_t *state, const struct part *part, Elf *elf)
{
	GElf_Phdr segment;
	int err = 0;

	for (int i = 0; !err && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t place[] = { segment.p_offset, segment.p_vaddr };

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		XXH3_128bits_update(state, place, sizeof(place));
		/* The ELF header can lie in this segment, and stripping changes it. */
		err = hash_range(state, part, MAX(segment.p_offset, sizeof(Elf64_Ehdr)),
				 segment.p_offset + segment.p_filesz);
	}
	return err;
}

int file_id_read(struct file_id *id, const struct part *part, Elf *elf)
{
	XXH3_state_t state = { 0 };
	int err;

	build_id_from_binary(&id->build_id, elf);
	if (!id->build_id.size)
		return digest_of_part(part, &id->digest);
	XXH3_128bits_reset(&state);
	err = hash_code(&state, part, elf);
	id->digest = from_hash(XXH3_128bits_digest(&state));
	return err;
}

int file_id_of_part(struct file_id *id, const struct part *part)
{
	/* Not through a mapping, which would fault if a linker truncated the file meanwhile. */
	Elf *elf;
	int err;

	elf_version(EV_CURRENT);
	elf = elf_begin(part->fd, ELF_C_READ, NULL);
	err = elf_kind(elf) == ELF_K_ELF ? file_id_read(id, part, elf) : -ENOEXEC;
	elf_end(elf);
	return err;
}

void format_hex(char *to, const uint8_t *bytes, size_t size)
{
	*to = '\0';
	for (size_t i = 0; i < size; i++)
		(void)snprintf(to + 2 * i, 3, "%02x", bytes[i]);
}

void file_id_key(const struct file_id *id, char key[FILE_KEY_SIZE])
{
	format_hex(key, id->build_id.bytes, sizeof(id->build_id.bytes));
	key[FILE_KEY_BUILD_ID] = '-';
	format_hex(key + FILE_KEY_BUILD_ID + 1, id->digest.bytes, sizeof(id->digest.bytes));
}
