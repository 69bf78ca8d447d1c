/* SPDX-License-Identifier: GPL-2.0 */
/* The server has one client and nothing to save, so it exits when memory or disk runs out. */
#ifndef HISTORY_MUST_H
#define HISTORY_MUST_H

#include <stddef.h>

void *must(void *memory);

/* An array that grows. It starts as all zeros. */
#define LIST(type)            \
	struct {              \
		type *at;     \
		size_t count; \
		size_t room;  \
	}

void *must_grow(void *array, size_t *room, size_t index, size_t size);

#define list_add(list, ...)                                                              \
	do {                                                                             \
		if ((list)->count == (list)->room)                                       \
			(list)->at = must_grow((list)->at, &(list)->room, (list)->count, \
					       sizeof(typeof(*(list)->at)));             \
		(list)->at[(list)->count] = (__VA_ARGS__);                               \
		(list)->count++;                                                         \
	} while (0)

#define for_each_in(element, list)                      \
	for (typeof(&*(list)->at) element = (list)->at; \
	     element && element < (list)->at + (list)->count; element++)

char *must_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
