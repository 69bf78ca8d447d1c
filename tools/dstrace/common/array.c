// SPDX-License-Identifier: GPL-2.0
/* Growing an array to fit an index. */
#include <stdlib.h>
#include <string.h>

#include "array.h"

void *array_grow(void *array, size_t *room, size_t index, size_t size)
{
	size_t wanted = 2 * index + 16;
	char *larger;

	if (index < *room)
		return array;
	larger = reallocarray(array, wanted, size);
	if (!larger)
		return NULL;
	memset(larger + *room * size, 0, (wanted - *room) * size);
	*room = wanted;
	return larger;
}
