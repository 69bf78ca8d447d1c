/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A new program's stack. From the top down it has 8 zeros, the path, the environment's strings, the
 * arguments' strings, a random gap, the platform's name and 16 random bytes. Then, from the stack
 * pointer up: the number of arguments, their addresses, those of the environment, and the auxv.
 */
#ifndef DSTRACE_EMU_LOAD_STACK_H
#define DSTRACE_EMU_LOAD_STACK_H

#include "emu/exec.h"

#define MAX_AUXV 32

struct stack {
	uint64_t top;
	uint64_t path;
	uint64_t environment;
	uint64_t arguments;
	uint64_t platform;
	uint64_t random;
	uint64_t pointer;
	size_t argument_count;
	size_t variable_count;
	Elf64_auxv_t auxv[MAX_AUXV];
	size_t auxv_count; /* with AT_NULL */
};

/* The one that the kernel made for the image. */
void stack_read(struct stack *stack, const uint64_t *pointer);

/* 0 if there is none. */
uint64_t auxv_get(const struct stack *stack, uint64_t type);
/* Only if it is there. */
void auxv_set(struct stack *stack, uint64_t type, uint64_t value);
void auxv_remove(struct stack *stack, uint64_t type);
/* There is room for one. */
void auxv_prepend(struct stack *stack, uint64_t type, uint64_t value);
/* As the program will have it. Returns the size. */
size_t auxv_write(void *to, const struct stack *stack);

/* @stack is a copy of @old, with the program's top and auxv. This sets the rest, and writes
 * nothing. */
void stack_plan(struct stack *stack, const struct stack *old, const struct handover *handover,
		bool random);

/* It destroys @old, which may be in the same memory. */
void stack_write(const struct stack *stack, const struct stack *old,
		 const struct handover *handover);

#endif
