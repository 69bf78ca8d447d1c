// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/array.h"
#include "store/debug_file.h"
#include "store/file_id.h"

#define DEBUG_ROOT "/usr/lib/debug"

static bool has_checksum(const struct part *part, uint32_t wanted)
{
	Bytef buffer[32 << 10];
	uLong checksum = 0;

	for (uint64_t at = 0; at < part->size; at += sizeof(buffer)) {
		size_t size = MIN(part->size - at, sizeof(buffer));

		if (part_read(part, at, buffer, size))
			return false;
		checksum = crc32_z(checksum, buffer, size);
	}
	return checksum == wanted;
}

/* The checksum takes a read of the whole file, so it only stands in for a build id. */
bool debug_file_fits(Elf *elf, const struct part *candidate)
{
	struct build_id wanted, found = { 0 };
	struct mapped_part mapped;
	GElf_Word checksum;

	build_id_from_binary(&wanted, elf);
	if (!wanted.size)
		return dwelf_elf_gnu_debuglink(elf, &checksum) && has_checksum(candidate, checksum);
	if (!part_map_elf(candidate, &mapped))
		build_id_from_binary(&found, mapped.elf);
	part_unmap(&mapped);
	return found.size && build_id_equal(&wanted, &found);
}

static bool try_path(Elf *elf, int root, const char *path, struct part *debug)
{
	if (!part_open(debug, root, path, NULL) && debug_file_fits(elf, debug))
		return true;
	part_close(debug);
	return false;
}

static bool find_by_build_id(Elf *elf, int root, struct part *debug)
{
	char digits[FILE_KEY_SIZE], path[PATH_MAX];
	struct build_id id;

	build_id_from_binary(&id, elf);
	if (!id.size)
		return false;
	format_hex(digits, id.bytes, id.size);
	(void)snprintf(path, sizeof(path), DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits,
		       digits + 2);
	return try_path(elf, root, path, debug);
}

static bool find_in_root(Elf *elf, int root, const char *path, struct part *debug)
{
	static const struct {
		const char *above;
		const char *below;
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_ROOT, "" } };
	const char *slash = strrchr(path, '/'), *link;
	bool found = find_by_build_id(elf, root, debug);
	GElf_Word checksum;

	link = slash ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
	for (size_t i = 0; link && !found && i < ARRAY_SIZE(places); i++) {
		char candidate[PATH_MAX];

		(void)snprintf(candidate, sizeof(candidate), "%s%.*s/%s%s", places[i].above,
			       (int)(slash - path), path, places[i].below, link);
		found = strcmp(candidate, path) != 0 && try_path(elf, root, candidate, debug);
	}
	return found;
}

bool debug_file_find(Elf *elf, int root, const char *path, struct part *debug)
{
	return find_in_root(elf, root, path, debug) ||
	       (root != OUR_ROOT && find_in_root(elf, OUR_ROOT, path, debug));
}

Elf_Scn *debug_section(Elf *elf, const char *name)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *found = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS
					    ? elf_strptr(elf, names, header.sh_name)
					    : NULL;

		if (found && (!strcmp(found, name) ||
			      (!strncmp(found, ".z", 2) && !strcmp(found + 2, name + 1))))
			return section;
	}
	return NULL;
}
