// SPDX-License-Identifier: GPL-2.0
/* The list is a hash table that only grows, so it needs no lock. A number is 1 more than an index.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/sys.h"
#include "cache/code_files.h"

/* The rest of an entry is the file's key. */
#define WRITABLE    1ULL
#define MOST_PROBES 64
#define UNLISTED    (POOL_CODE_FILES + 1)

/* 0 for what is no regular file. The time of birth tells apart files that had one inode in turn. */
static uint64_t key_of(int folder, const char *path)
{
	struct statx file;
	uint64_t key = 0;

	if (failed(sys(statx, folder, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
		       STATX_TYPE | STATX_INO | STATX_BTIME, &file)) ||
	    !S_ISREG(file.stx_mode))
		return 0;
	const uint64_t parts[] = { file.stx_dev_major, file.stx_dev_minor, file.stx_ino,
				   file.stx_btime.tv_sec, file.stx_btime.tv_nsec };

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++) {
		key = (key ^ parts[i]) * 0x9e3779b97f4a7c15;
		key ^= key >> 32;
	}
	return key << 1;
}

static unsigned int find(uint64_t key, bool adds)
{
	for (size_t i = 0; key && i < MOST_PROBES; i++) {
		size_t index = ((key >> 1) + i) % POOL_CODE_FILES;
		uint64_t *entry = &space.pool->code_files[index], known = shared_load(entry);

		if (!known && !adds)
			return NO_CODE_FILE;
		if (!known && __atomic_compare_exchange_n(entry, &known, key, false,
							  __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
			return index + 1;
		if ((known & ~WRITABLE) == key)
			return index + 1;
	}
	return key ? UNLISTED : NO_CODE_FILE;
}

unsigned int code_file_add(const char *path)
{
	return *path == '/' ? find(key_of(AT_FDCWD, path), true) : NO_CODE_FILE;
}

bool code_file_is_writable(unsigned int number)
{
	return number == UNLISTED ||
	       (number != NO_CODE_FILE &&
		(shared_load(&space.pool->code_files[number - 1]) & WRITABLE));
}

void code_file_mark(unsigned int number)
{
	if (number == NO_CODE_FILE || code_file_is_writable(number))
		return;
	__atomic_fetch_or(&space.pool->code_files[number - 1], WRITABLE, __ATOMIC_SEQ_CST);
	__atomic_fetch_add(&space.pool->writable_files, 1, __ATOMIC_SEQ_CST);
}

void code_file_opened(int fd)
{
	code_file_mark(find(key_of(fd, ""), false));
}
