// SPDX-License-Identifier: GPL-2.0
/* Crashes as its argument says, after a loop that pushes its callers out of a small ring. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPAQUE __attribute__((noinline))

static volatile int sum;
static int *volatile target;
static void (*volatile callback)(void);
static const char *way;

static inline __attribute__((always_inline)) void store(int value)
{
	sum = value;
	*target = value; /* the fault */
	sum = 0;
}

static inline __attribute__((always_inline)) void dawdle(void)
{
	for (int i = 0; i < 20000; i++)
		sum += i;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static OPAQUE void descend(void)
{
	volatile char room[100];

	room[0] = 1;
	if (room[0])
		descend();
	sum += room[0];
}

static OPAQUE void smash(void)
{
	*((void *volatile *)__builtin_frame_address(0) + 1) = (void *)0x41414141;
	store(2);
}

static OPAQUE void leaf(void)
{
	dawdle();
	if (way[0] == 'c')
		callback();
	else if (way[0] == 'o')
		descend();
	else if (way[0] == 's')
		smash();
	store(1);
}

static OPAQUE void middle(void)
{
	leaf();
	sum++;
}

static void handle(int signal)
{
	if (way[0] == 'e')
		_exit(signal);
	dawdle();
	abort();
}

int main(int argc, char **argv)
{
	static char room[1 << 16];
	struct sigaction action = { .sa_handler = handle, .sa_flags = SA_ONSTACK };

	way = argv[argc - 1];
	if (!strcmp(way, "alternate"))
		sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	if (!strcmp(way, "alternate") || !strcmp(way, "handler") || !strcmp(way, "exit"))
		sigaction(SIGSEGV, &action, NULL);
	if (!strcmp(way, "read-only"))
		target = (int *)"constant";
	middle();
	return sum;
}
