// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* Other locks wait on futexes too, so all that follows the futex must look like glibc's mutex. */
#include <linux/futex.h>
#include <string.h>

#include "capture/mutex.h"

#define CONTENDED	  2
#define LARGEST_THREAD_ID (4 << 20)

/* The bits of a mutex's kind. */
#define KIND_TYPE      0x3
#define KIND_RECURSIVE 0x1
#define KIND_ROBUST    0x10
#define KIND_INHERITS  0x20
#define KIND_KNOWN     0x3b3

/* The last two fields have changed places in 32-bit code. */
struct mutex {
	uint32_t lock;
	uint32_t count;
	uint32_t owner;
	uint32_t users_and_kind[2];
};

static bool waits_as_for(const struct dstrace_log_moment *moment, uint32_t kind, uint32_t lock)
{
	uint32_t command = moment->arguments[1] & FUTEX_CMD_MASK;

	if (kind & KIND_INHERITS)
		return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
	return (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
	       (uint32_t)moment->arguments[2] == lock;
}

pid_t mutex_owner(const struct dstrace_log_moment *moment)
{
	bool is_32_bit = moment->flags & DSTRACE_MOMENT_F_32_BIT;
	uint32_t kind, users;
	struct mutex mutex;

	if (!is_in_futex(moment) || moment->byte_count < sizeof(mutex))
		return 0;
	memcpy(&mutex, moment->bytes, sizeof(mutex));
	kind = mutex.users_and_kind[!is_32_bit];
	users = mutex.users_and_kind[is_32_bit];
	if ((kind & ~KIND_KNOWN) || !users || users > LARGEST_THREAD_ID ||
	    mutex.owner > LARGEST_THREAD_ID || !waits_as_for(moment, kind, mutex.lock))
		return 0;
	if (kind & (KIND_ROBUST | KIND_INHERITS))
		return (mutex.lock & FUTEX_TID_MASK) == mutex.owner ? mutex.owner : 0;
	if (mutex.count && (kind & KIND_TYPE) != KIND_RECURSIVE)
		return 0;
	return mutex.lock == CONTENDED ? mutex.owner : 0;
}
