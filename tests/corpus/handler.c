// SPDX-License-Identifier: GPL-2.0
/* A handler turns a crash into an exit status. Exit status: 70 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void give_up(int signal)
{
	_exit(write(STDERR_FILENO, "internal error\n", 15) > 0 ? 70 : signal);
}

int main(void)
{
	const char *level;

	signal(SIGSEGV, give_up);
	level = getenv("CORPUS_UNSET_LEVEL");
	return level[0] - '0'; /* at fault */
}
