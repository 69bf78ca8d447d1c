/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Sorting and binary search. */
#ifndef DSTRACE_BASE_SEARCH_H
#define DSTRACE_BASE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* These serve an ARRAY() of structs whose first member is a uint64_t, their key. */

static inline int compare_keys(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static inline void *search_floor(void *elements, size_t count, size_t size, uint64_t key)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(uint64_t *)((char *)elements + middle * size) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? (char *)elements + (low - 1) * size : NULL;
}

#define array_sort(array, compare)                                                         \
	do {                                                                               \
		if ((array)->count)                                                        \
			qsort((array)->at, (array)->count, sizeof(*(array)->at), compare); \
	} while (0)

/* The last element of a sorted array whose key is at most @key, or NULL. */
#define array_floor(array, key) \
	((typeof((array)->at))search_floor((array)->at, (array)->count, sizeof(*(array)->at), key))

#endif
