/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow to fit an index, such as that of a location or a stack. */
#ifndef TABLE_H
#define TABLE_H

#include <stddef.h>

/* Makes a table reach up to @index, with zeros. NULL, and no change, if there is no memory. */
void *table_reach(void *table, size_t *room, size_t index, size_t size);

#endif
