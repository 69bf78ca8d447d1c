// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/table.h"
#include "store/jit_map.h"

#define JITDUMP_MAGIC 0x4a695444
#define LONGEST_NAME  4096

enum {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
};

struct jitdump_header {
	uint32_t magic;
	uint32_t version;
	uint32_t size;
};

struct jitdump_record {
	uint32_t kind;
	uint32_t size;
	uint64_t time;
};

/* The name follows, and then the code. */
struct jitdump_load {
	struct jitdump_record record;
	uint32_t pid;
	uint32_t tid;
	uint64_t vma;
	uint64_t address;
	uint64_t code_size;
	uint64_t index;
};

struct jitdump_move {
	struct jitdump_record record;
	uint32_t pid;
	uint32_t tid;
	uint64_t vma;
	uint64_t old_address;
	uint64_t address;
	uint64_t code_size;
	uint64_t index; /* of its load */
};

int jit_map_open(struct part *map, int tmp, pid_t pid, uid_t owner, struct stat *status)
{
	char name[32];
	int located, err;

	*map = (struct part){ .fd = -1 };
	(void)snprintf(name, sizeof(name), "perf-%d.map", pid);
	located = openat(tmp, name, O_PATH | O_CLOEXEC | O_NOFOLLOW);
	if (located < 0)
		return -errno;
	if (fstat(located, status))
		err = -errno;
	else if (S_ISLNK(status->st_mode))
		err = -ELOOP;
	else if (!S_ISREG(status->st_mode) ||
		 (status->st_uid && status->st_uid != geteuid() && status->st_uid != owner &&
		  (geteuid() || owner != (uid_t)-1)))
		err = -EPERM;
	else
		err = part_reopen(map, located, status);
	close(located);
	return err;
}

bool is_jitdump_path(const char *path)
{
	return !fnmatch("jit-[0-9]*.dump*", basename(path), 0);
}

/* With the name in the load record at @at. */
static void put_function(const struct part *dump, uint64_t at, uint64_t address, uint64_t size,
			 FILE *map)
{
	char name[LONGEST_NAME + 1] = "";

	at += sizeof(struct jitdump_load);
	if (ftello(map) + sizeof(name) + 64 > LARGEST_JIT_MAP ||
	    part_read(dump, at, name, MIN(dump->size - at, LONGEST_NAME)))
		return;
	for (char *end = name; (end = strpbrk(end, "\r\n"));)
		*end = ' ';
	(void)fprintf(map, "%" PRIx64 " %" PRIx64 " %s\n", address, size,
		      name[strspn(name, " \t")] ? name : "(anonymous)");
}

void jitdump_to_map(const struct part *dump, FILE *map)
{
	struct table loads = { 0 }; /* their offsets, by index */
	struct jitdump_header header;
	struct jitdump_record record;

	if (part_read(dump, 0, &header, sizeof(header)) || header.magic != JITDUMP_MAGIC)
		return;
	for (uint64_t at = header.size;
	     !part_read(dump, at, &record, sizeof(record)) && record.size >= sizeof(record) &&
	     record.size <= dump->size - at;
	     at += record.size) {
		struct jitdump_load load;
		struct jitdump_move move;

		if (record.kind == JIT_CODE_LOAD && !part_read(dump, at, &load, sizeof(load))) {
			put_function(dump, at, load.address, load.code_size, map);
			table_put(&loads, load.index, (void *)(uintptr_t)at);
		} else if (record.kind == JIT_CODE_MOVE &&
			   !part_read(dump, at, &move, sizeof(move)) &&
			   table_get(&loads, move.index)) {
			put_function(dump, (uintptr_t)table_get(&loads, move.index), move.address,
				     move.code_size, map);
		}
	}
	free(loads.slots);
}
