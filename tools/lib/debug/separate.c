// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <elfutils/libdwelf.h>
#include <sys/param.h>
#include <zlib.h>

#include "debug/separate.h"
#include "store/cache.h"

struct wanted {
	struct build_id id;
	const char *link; /* or NULL */
	GElf_Word checksum;
	const char *section;
};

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
static const char *refuse(struct hunt *hunt)
{
	const struct wanted *wanted = hunt->wanted;
	struct build_id id;

	if (!debug_section(hunt->file->elf, wanted->section))
		return "";
	build_id_from_binary(&id, hunt->file->elf);
	if (wanted->id.size ? build_id_equal(&id, &wanted->id)
			    : wanted->link && has_checksum(&hunt->file->part, wanted->checksum))
		return NULL;
	return hunt->file->is_kept ? "" : "it is of another build";
}

static bool find_by_link(struct hunt *hunt, const char *link)
{
	const char *path = hunt->search->path;
	int folder = (int)(basename(path) - path);

	return link && folder &&
	       ((strcmp(link, path + folder) != 0 && hunt_at(hunt, "%.*s%s", folder, path, link)) ||
		hunt_at(hunt, "%.*s.debug/%s", folder, path, link) ||
		hunt_at(hunt, DEBUG_ROOT "%.*s%s", folder, path, link));
}

/* What is at the program's path may be the same build before it was stripped, or anything else. */
static bool find_unstripped(const struct hunt *hunt)
{
	struct hunt quiet = { hunt->search, hunt->file, refuse, hunt->wanted, NULL, "" };

	return !hunt->search->is_recording && *hunt->search->path == '/' &&
	       hunt_at(&quiet, "%s", hunt->search->path);
}

static bool find_with(struct hunt *hunt, const char *section)
{
	struct wanted *wanted = hunt->wanted;

	wanted->section = section;
	return hunt_kept(hunt, MEMBER_DEBUG) || hunt_by_build_id(hunt, &wanted->id) ||
	       find_by_link(hunt, wanted->link) || find_unstripped(hunt) ||
	       hunt_on_servers(hunt, &wanted->id);
}

bool separate_open(struct debug_file *file, Elf *program, const struct debug_search *search)
{
	struct wanted wanted = { 0 };
	struct hunt hunt = { .search = search, .file = file, .refuse = refuse, .wanted = &wanted };

	build_id_from_binary(&wanted.id, program);
	wanted.link = dwelf_elf_gnu_debuglink(program, &wanted.checksum);
	if (find_with(&hunt, ".debug_info") ||
	    (!debug_section(program, ".symtab") && find_with(&hunt, ".symtab")))
		return true;
	if (hunt.cause)
		debug_warn(
			search,
			"cannot use %s as the debug file of %s: %s. Lines and some names are missing; install the debug file of this very build.",
			hunt.culprit, search->path, hunt.cause);
	return false;
}

bool separate_open_part(struct part *part, Elf *program, const struct debug_search *search)
{
	struct debug_search quiet = *search;
	struct debug_file file = { 0 };

	*part = (struct part){ .fd = -1 };
	quiet.warn = NULL;
	if (!separate_open(&file, program, &quiet))
		return false;
	*part = file.part;
	file.part.fd = -1;
	debug_file_close(&file);
	return true;
}
