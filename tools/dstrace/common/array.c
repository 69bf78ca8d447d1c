// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "array.h"

void *table_reach(void *table, size_t *room, size_t index, size_t size)
{
	size_t wanted = 2 * index + 16;
	char *larger;

	if (index < *room)
		return table;
	larger = reallocarray(table, wanted, size);
	if (!larger)
		return NULL;
	memset(larger + *room * size, 0, (wanted - *room) * size);
	*room = wanted;
	return larger;
}
