// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keep/former_text.h"
#include "keep/moved_place.h"

/* So many equal bytes show that the memory holds a copy, and no other code. */
#define PROOF_SIZE 32

struct search {
	pid_t pid;
	int fd;
	ino_t inode;
	uint64_t offset;
	uint64_t address;
};

static bool holds_copy(const struct search *search, uint64_t address, size_t most)
{
	char in_file[PROOF_SIZE], in_memory[PROOF_SIZE];
	ssize_t size = pread(search->fd, in_file, MIN(most, PROOF_SIZE), search->offset);
	int memory = open_memory(search->pid, O_RDONLY);
	bool is_copy = size > 0 && pread(memory, in_memory, size, address) == size &&
		       !memcmp(in_file, in_memory, size);

	if (memory >= 0)
		close(memory);
	return is_copy;
}

static int try_text(const struct dstrace_writer_mapping *text, void *argument)
{
	struct search *search = argument;
	uint64_t within = search->offset - text->offset;

	if (text->inode == search->inode && within < text->length &&
	    holds_copy(search, text->start + within, text->length - within))
		search->address = text->start + within;
	return search->address != 0;
}

uint64_t moved_address(pid_t pid, const struct part *file, uint64_t offset)
{
	struct search search = { .pid = pid, .fd = file->fd, .offset = offset };
	struct stat status;

	if (!pid || fstat(file->fd, &status))
		return 0;
	search.inode = status.st_ino;
	visit_former_text(pid, try_text, &search);
	return search.address;
}
