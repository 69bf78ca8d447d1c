// SPDX-License-Identifier: GPL-2.0
/* A discount takes a price below zero. Exit status: 134 */
#include <assert.h>
#include <stdio.h>

static int discounted(int price, int items)
{
	if (items > 3)
		price -= 10 * items; /* at fault */
	return price;
}

int main(int argc, char **argv)
{
	int price = discounted(25, argc + 4);

	printf("%s: %d\n", argv[0], price);
	assert(price >= 0);
	return 0;
}
