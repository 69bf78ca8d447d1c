// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "system_calls.h"

/* The build makes these lists from the kernel's headers. */
static const char *const names_32[] = {
#include "system_calls_32.inc"
};

static const char *const names_64[] = {
#include "system_calls_64.inc"
};

const char *system_call_name(int64_t number, bool is_32_bit)
{
	size_t count = (is_32_bit ? sizeof(names_32) : sizeof(names_64)) / sizeof(char *);

	if (number < 0 || (uint64_t)number >= count)
		return NULL;
	return (is_32_bit ? names_32 : names_64)[number];
}

bool system_call_takes_descriptor(const char *name)
{
	return !fnmatch(
		"@(?(p)@(read|write)?(v|v2|64)|@(recv|send)*|accept*|connect|flock|fcntl*|ioctl|f?(data)sync)",
		name, FNM_EXTMATCH);
}

const char *system_call_restarted_by(const char *symbol)
{
	static const char *const calls[] = { "clock_nanosleep", "nanosleep", "futex", "poll" };

	for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
		if (strstr(symbol, calls[i]))
			return calls[i];
	}
	return NULL;
}

bool system_call_naps(const char *name)
{
	return !fnmatch("@(*nanosleep*|sched_yield)", name, FNM_EXTMATCH);
}
