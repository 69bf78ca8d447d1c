// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <zlib.h>

#include "base/array.h"
#include "base/binary.h"
#include "symbols/debug_file.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* The checksum takes a read of the whole file, so it only stands in for a build id. */
static Elf *open_matching(const char *path, const struct build_id *id, uint32_t checksum)
{
	struct stat status;
	struct build_id found;
	Elf *elf = binary_open(path, &status);
	const char *bytes;
	size_t size;

	if (!elf)
		return NULL;
	build_id_from_binary(&found, elf);
	bytes = elf_rawfile(elf, &size);
	if (id->size ? build_id_equal(id, &found)
		     : bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum)
		return elf;
	elf_end(elf);
	return NULL;
}

static Elf *open_by_build_id(const struct build_id *id)
{
	char digits[2 * sizeof(id->bytes) + 1], path[PATH_MAX];

	if (!id->size)
		return NULL;
	for (size_t i = 0; i < id->size; i++)
		(void)snprintf(digits + 2 * i, 3, "%02x", id->bytes[i]);
	(void)snprintf(path, sizeof(path), DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits,
		       digits + 2);
	return open_matching(path, id, 0);
}

Elf *debug_file_open(Elf *elf, const char *path)
{
	static const struct {
		const char *root;
		const char *subfolder;
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_ROOT, "" } };
	const char *slash = strrchr(path, '/'), *link;
	struct build_id id;
	GElf_Word checksum;
	Elf *debug;

	build_id_from_binary(&id, elf);
	debug = open_by_build_id(&id);
	link = slash ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
	for (size_t i = 0; link && !debug && i < ARRAY_SIZE(places); i++) {
		char candidate[PATH_MAX];

		(void)snprintf(candidate, sizeof(candidate), "%s%.*s/%s%s", places[i].root,
			       (int)(slash - path), path, places[i].subfolder, link);
		if (strcmp(candidate, path) != 0)
			debug = open_matching(candidate, &id, checksum);
	}
	return debug;
}
