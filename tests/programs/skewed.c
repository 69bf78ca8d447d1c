// SPDX-License-Identifier: GPL-2.0
/* skewed PROGRAM...: for a guest. Lets the system's clock gain 30 ms on the TSC, then executes. */
#include <err.h>
#include <sys/timex.h>
#include <unistd.h>

#define USUAL_TICK_US 10000

static void set_tick(long microseconds)
{
	if (adjtimex(&(struct timex){ .modes = ADJ_TICK, .tick = microseconds }) < 0)
		err(1, "adjtimex");
}

int main(int argc __attribute__((unused)), char **argv)
{
	set_tick(USUAL_TICK_US + USUAL_TICK_US / 10);
	usleep(330000);
	set_tick(USUAL_TICK_US);
	execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
