// SPDX-License-Identifier: GPL-2.0
/*
 * A program to trace, whose crash has no backtrace. A long name overflows into a
 * function pointer, and the program switches stacks before it jumps through that.
 */
#include <stdio.h>
#include <string.h>

struct visitor {
	char name[16];
	void (*farewell)(void);
};

static void say_goodbye(void)
{
	puts("Goodbye.");
}

static void set_name(struct visitor *visitor, const char *name)
{
	char *to = visitor->name;

	while (*name)
		*to++ = *name++;
	*to = '\0';
}

/* Switches to a new stack, as a coroutine does, so no return address leads back here. */
static void leave(const struct visitor *visitor)
{
	static long fresh_stack[1024] __attribute__((aligned(16)));

	__asm__ volatile(".if %c2; mov %0, %%rsp; .else; mov %0, %%esp; .endif; jmp *%1"
			 :
			 : "r"(fresh_stack + 1001), "r"(visitor->farewell), "i"(sizeof(long) == 8));
}

static void serve(const char *name)
{
	struct visitor visitor = { .farewell = say_goodbye };

	set_name(&visitor, name);
	if (strlen(visitor.name) > 3)
		leave(&visitor);
}

int main(void)
{
	serve("Bob");
	serve("AAAAAAAAAAAAAAAAAAAAAA");
	return 0;
}
