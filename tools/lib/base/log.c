// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/log.h"

void make_map_record(union map_record *record, const struct dstrace_writer_mapping *mapping)
{
	size_t length = strnlen(mapping->path, PATH_MAX - 1);
	char *path = record->room + offsetof(struct dstrace_log_map, path);

	record->map = (struct dstrace_log_map){
		.header.type = DSTRACE_LOG_MAP,
		.header.size = sizeof(record->map) + roundup(length + 1, 8),
		.start = mapping->start,
		.length = mapping->length,
		.offset = mapping->offset,
		.inode = mapping->inode,
		.major = mapping->major,
		.minor = mapping->minor,
		.prot = mapping->prot,
		.flags = mapping->flags,
	};
	memset(mempcpy(path, mapping->path, length), 0, roundup(length + 1, 8) - length);
}
