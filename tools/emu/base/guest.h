/* SPDX-License-Identifier: GPL-2.0 */
/* The program's memory, which may be anything or nothing. These need the signal handlers. */
#ifndef DSTRACE_EMU_BASE_GUEST_H
#define DSTRACE_EMU_BASE_GUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes at the end it could not copy. */
size_t guest_copy(void *to, const void *from, size_t size);

static inline bool guest_read(void *to, uint64_t from, size_t size)
{
	return !guest_copy(to, (const void *)from, size);
}

static inline bool guest_write(uint64_t to, const void *from, size_t size)
{
	return !guest_copy((void *)to, from, size);
}

/* False too if the string does not fit. */
static inline bool guest_read_string(char *to, uint64_t from, size_t room)
{
	for (size_t i = 0; i < room && guest_read(to + i, from + i, 1); i++) {
		if (!to[i])
			return true;
	}
	return false;
}

#endif
