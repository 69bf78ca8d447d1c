// SPDX-License-Identifier: GPL-2.0
/*
 * The program's files are mapped in QEMU's address space, so /proc names them.
 * None is executable there; only QEMU knows which pages are.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/maps_path.h"
#include "guest.h"
#include "guest_process.h"
#include "imports.h"
#include "maps.h"
#include "stop_ranges.h"
#include "thread.h"

#define PROTECTION (PROT_READ | PROT_WRITE | PROT_EXEC)

/* QEMU spends memory on each page that is mapped, used or not: about 2 GiB on this much. */
#define LARGEST_MAPPING (256ULL << 30)

struct map_record {
	struct dstrace_log_map map;
	char path[PATH_MAX + 8];
};

/* Reads a line of /proc/self/maps. False if nothing in it can be code. */
static bool parse(char *line, struct map_record *record)
{
	struct dstrace_log_map *map = &record->map;
	const char *modes;
	size_t length;

	map->start = strtoull(line, &line, 16);
	map->length = strtoull(line + 1, &line, 16) - map->start;
	modes = line + 1;
	map->flags = modes[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	map->offset = strtoull(modes + 4, &line, 16);
	map->major = strtoul(line, &line, 16);
	map->minor = strtoul(line + 1, &line, 16);
	map->inode = strtoull(line, &line, 10);

	line += strspn(line, " ");
	length = line[0] == '/' ? strnlen(unescape_path(line), PATH_MAX - 1) : 0;
	memset(mempcpy(record->path, line, length), 0, sizeof(record->path) - PATH_MAX);
	return modes[0] == 'r';
}

static void log_record(struct map_record *record)
{
	stops_map(&record->map, record->path);
	thread_log_change(DSTRACE_LOG_MAP, &record->map.header,
			  sizeof(record->map) + roundup(strlen(record->path) + 1, 8));
}

/* One mapping of the host may be several of the program's. */
static void log_executable_parts(struct map_record *record, uint64_t start, uint64_t end)
{
	const struct dstrace_log_map whole = record->map;

	start = MAX(start, whole.start);
	end = MIN(end, whole.start + whole.length);
	for (uint64_t next; start < end; start = next) {
		int protection = page_get_flags(start - guest_base) & PROTECTION;

		next = start + POOL_PAGE;
		while (next < end && (page_get_flags(next - guest_base) & PROTECTION) == protection)
			next += POOL_PAGE;
		if (!(protection & QEMU_PAGE_EXEC))
			continue;
		record->map.start = start - guest_base;
		record->map.length = next - start;
		record->map.offset = record->path[0] ? whole.offset + (start - whole.start) : 0;
		record->map.prot = protection;
		log_record(record);
	}
}

void maps_log(uint64_t start, uint64_t length)
{
	const uint64_t top = guest_is_64 ? 1ULL << 47 : 1ULL << 32;
	uint64_t end = guest_base + roundup(start + MIN(length, top - start), POOL_PAGE);
	struct map_record record;
	char *line = NULL;
	size_t room = 0;
	FILE *maps;

	if (!process.pid || !pool_is_read(process.pool))
		return;
	/* That of the process is empty once its first thread has gone. */
	maps = fopen("/proc/thread-self/maps", "re");
	if (!maps) {
		struct dstrace_log_reason gap = { .reason = DSTRACE_GAP_LOG_FULL, .value = 1 };

		thread_log_change(DSTRACE_LOG_GAP, &gap.header, sizeof(gap));
		return;
	}
	while (getline(&line, &room, maps) > 0) {
		if (parse(line, &record))
			log_executable_parts(&record, guest_base + start, end);
	}
	free(line);
	fclose(maps);
}

static bool is_code(uint64_t address)
{
	return page_get_flags(address) & QEMU_PAGE_EXEC;
}

struct extent maps_find_code(uint64_t start, uint64_t length)
{
	struct extent code = { start, start + roundup(MIN(length, LARGEST_MAPPING), POOL_PAGE) };

	/* The call will fail. */
	if (start % POOL_PAGE || code.end < start)
		return (struct extent){};
	while (code.start < code.end && !is_code(code.start))
		code.start += POOL_PAGE;
	while (code.start < code.end && !is_code(code.end - POOL_PAGE))
		code.end -= POOL_PAGE;
	return code;
}

void maps_log_gone(struct extent code)
{
	for (uint64_t start = code.start, next; start < code.end; start = next) {
		next = start + POOL_PAGE;
		if (is_code(start))
			continue;
		while (next < code.end && !is_code(next))
			next += POOL_PAGE;
		log_record(&(struct map_record){
			{ .start = start, .length = next - start, .flags = MAP_PRIVATE },
			DSTRACE_PATH_UNMAPPED });
	}
}

/*
 * Refuses a huge mapping, as a sanitizer reserves: QEMU would use up all memory on its page table.
 */
static void *on_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (size <= LARGEST_MAPPING)
		return mmap(address, size, protection, flags, fd, offset);
	errno = ENOMEM;
	return MAP_FAILED;
}

void maps_install(void)
{
	imports_replace("mmap64", on_mmap);
}
