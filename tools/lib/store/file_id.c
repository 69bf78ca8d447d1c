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

/* A sum, since "strip -g" keeps the functions but may reorder them. */
static uint64_t hash_symbols(Elf *elf)
{
	uint64_t sum = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *symbols, *names;
		GElf_Sym symbol;
		GElf_Shdr table;

		if (!gelf_getshdr(section, &table) || table.sh_type != SHT_SYMTAB)
			continue;
		symbols = elf_getdata(section, NULL);
		names = elf_getdata(elf_getscn(elf, table.sh_link), NULL);
		for (int i = 0; names && names->d_buf && gelf_getsym(symbols, i, &symbol); i++) {
			const char *name = (const char *)names->d_buf + symbol.st_name;

			if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    symbol.st_name < names->d_size)
				sum += XXH3_64bits_withSeed(
					name, strnlen(name, names->d_size - symbol.st_name),
					symbol.st_value);
		}
	}
	return sum;
}

int file_id_read(struct file_id *id, const struct part *part, Elf *elf)
{
	XXH3_state_t state = { 0 };
	uint64_t names;
	int err;

	build_id_from_binary(&id->build_id, elf);
	if (!id->build_id.size)
		return digest_of_part(part, &id->digest);
	XXH3_128bits_reset(&state);
	err = hash_code(&state, part, elf);
	id->digest = from_hash(XXH3_128bits_digest(&state));
	names = hash_symbols(elf);
	memcpy(id->digest.bytes + CODE_DIGEST_SIZE, &names, sizeof(names));
	return err;
}

static bool has_symbols(const struct file_id *id)
{
	uint64_t names;

	memcpy(&names, id->digest.bytes + CODE_DIGEST_SIZE, sizeof(names));
	return names;
}

bool file_id_fits(const struct file_id *found, const struct file_id *wanted)
{
	if (!build_id_equal(&found->build_id, &wanted->build_id))
		return false;
	return has_symbols(found) && has_symbols(wanted)
		       ? digest_equal(&found->digest, &wanted->digest)
		       : digest_has_same_code(&found->digest, &wanted->digest);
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
