// SPDX-License-Identifier: GPL-2.0
/* Puts separators into counts, and chooses the unit of a duration. */
#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "numbers.h"
#include "output.h"

char *format_count(char text[COUNT_ROOM], uint64_t count)
{
	char *to = text + COUNT_ROOM;
	int digits = 0;

	*--to = '\0';
	do {
		if (digits && digits % 3 == 0)
			*--to = ',';
		*--to = '0' + count % 10;
		digits++;
	} while (count /= 10);
	return memmove(text, to, text + COUNT_ROOM - to);
}

void format_duration(char text[DURATION_ROOM], uint64_t ns)
{
	if (ns < 1000)
		stpcpy(put_decimal(text, ns, 1), " ns");
	else if (ns < 1000000)
		(void)snprintf(text, DURATION_ROOM, "%.1f us", ns / 1e3);
	else if (ns < NS_PER_SECOND)
		(void)snprintf(text, DURATION_ROOM, "%.2f ms", ns / 1e6);
	else
		(void)snprintf(text, DURATION_ROOM, "%.3f s", ns / 1e9);
}
