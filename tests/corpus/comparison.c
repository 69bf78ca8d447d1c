// SPDX-License-Identifier: GPL-2.0
/* A callback of qsort() meets an empty slot, after many calls that went well. Exit status: 139 */
#include <stdio.h>
#include <stdlib.h>

#define COUNT 200

static int compare(const void *left, const void *right)
{
	const int *const *a = left, *const *b = right;

	return **a - **b; /* at fault */
}

int main(void)
{
	static int numbers[COUNT], *order[COUNT];

	for (int i = 0; i < COUNT - 1; i++) {
		numbers[i] = i * 37 % COUNT;
		order[i] = &numbers[i];
	}
	qsort(order, COUNT, sizeof(*order), compare);
	return printf("%d\n", *order[0]) < 0;
}
