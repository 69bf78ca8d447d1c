// SPDX-License-Identifier: GPL-2.0
/* Reaches point() in each way that compilers and linkers treat differently. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tour.h"

volatile int sink;
char text[] = "three";
static jmp_buf back;

KEEP void point(void)
{
	sink++;
}

KEEP COLD void rare(int round)
{
	point();
	sink += round;
}

/* other.c has one of the same name. Both get a cold part. */
static KEEP void work(int round)
{
	if (round % 3 == 0) {
		rare(round);
		sink *= 3;
	}
	point();
	sink--;
}

static KEEP void lone(int round)
{
	if (round == 1) {
		rare(round);
		sink *= 7;
	}
	sink--;
}

static inline __attribute__((always_inline)) void inlined(int round)
{
	work(round);
	sink++;
}

static int compare(const void *left, const void *right)
{
	point();
	return *(const char *)left - *(const char *)right;
}

static int variant(void)
{
	point();
	return sink;
}

/* Otherwise ThinLTO drops it. */
__attribute__((used)) static int (*choose(void))(void)
{
	return variant;
}

int chosen(void) __attribute__((ifunc("choose")));

/* With -fno-plt this is one jump through the GOT, as a stub is. */
static KEEP pid_t only_a_jump(void)
{
	return getppid();
}

static KEEP void tail(void (*function)(void))
{
	sink++;
	function();
}

static KEEP void leap(void)
{
	point();
	longjmp(back, 1);
}

static KEEP void land(void)
{
	if (!setjmp(back))
		leap();
	point();
	sink++;
}

int main(int argc, char **argv)
{
	/* A function that is called and has its address taken gets a stub in .plt.got. */
	uid_t (*volatile taken)(void) = getuid;
	void (*volatile through)(void) = point;

	for (int round = 0; round < argc + 5; round++) {
		inlined(round);
		other_work(round + (argv != NULL));
	}
	/* The first round binds, and the second finds the slots filled. */
	for (int round = 0; round < argc + 1; round++) {
		qsort(text, strlen(text), 1, compare);
		sink += chosen();
		sink += only_a_jump();
		sink += getuid() == taken();
		through();
		lone(round);
		tail(through);
	}
	land();
	return 0;
}
