/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow to fit an index, such as that of a location or a stack. */
#ifndef ARRAY_H
#define ARRAY_H

#include <stddef.h>

/*
 * Returns @array, grown with zeros if need be so that it has an element @index. @room counts its
 * elements, of @size bytes each. NULL, and no change, if there is no memory.
 */
void *array_grow(void *array, size_t *room, size_t index, size_t size);

#endif
