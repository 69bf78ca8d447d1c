// SPDX-License-Identifier: GPL-2.0
/* One of four children crashes, and the parent does not look. Exit status: 0 */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int shares[] = { 4, 2, 0, 1 };

static int share_of(int index)
{
	return 100 / shares[index]; /* at fault */
}

int main(void)
{
	for (int i = 0; i < 4; i++) {
		if (!fork())
			return printf("%d\n", share_of(i)) < 0;
		wait(NULL);
	}
	return 0;
}
