/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a thread, and its place in the list. */
#ifndef DSTRACE_EMU_BASE_THREAD_H
#define DSTRACE_EMU_BASE_THREAD_H

#include "base/state.h"

#define OWN_STACK_SIZE	  (64 << 10)
#define SIGNAL_STACK_SIZE (32 << 10)

#define for_each_thread(each) for (struct thread *each = space.threads; each; each = each->next)

/* A new address each time, far from the program's memory, with room for a thread. */
uint64_t thread_next_hint(void);

/* With no tracer yet, and not yet listed. NULL if there is no memory. */
struct thread *thread_create(void);
/* The same in two steps, for many threads of a 64-bit program, each THREAD_STRIDE from the last. */
char *thread_map_row(uint32_t count);
struct thread *thread_make_in(char *memory);
/* With the lock. */
void thread_list(struct thread *thread);
/* With the lock. It leaves the block of thread_memory(), on which the caller may be running. */
void thread_unlist(struct thread *thread);
void thread_free(struct thread *thread);

/* In the thread itself: its ids, its signal stack and its segment. False if there is no memory. */
bool thread_settle(struct thread *thread);
/* Gives the program its segment register back. */
void thread_unsettle(void);

/* With the lock: whether @thread->tracer is still the thread's, in this address space. */
bool thread_is_traced(const struct thread *thread);

/* An i386 system call of our own. */
long sys_32(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* Each block has the thread's stack, the stack for signals, struct thread and then a spare page. */
#define THREAD_SIZE (OWN_STACK_SIZE + SIGNAL_STACK_SIZE + page_up(sizeof(struct thread)) + PAGE)
/* With a hole, where the next one's stack would overflow. */
#define THREAD_STRIDE (THREAD_SIZE + PAGE)

/* Of a 32-bit program's thread: a second mapping of its step and its slots, and the page @low. */
#define LOW_SIZE (POOL_STEP + 2 * PAGE)

static inline char *thread_memory(const struct thread *thread)
{
	return (char *)thread - SIGNAL_STACK_SIZE - OWN_STACK_SIZE;
}

static inline void *thread_stack_top(const struct thread *thread)
{
	return thread_memory(thread) + OWN_STACK_SIZE;
}

static inline stack_t thread_signal_stack(const struct thread *thread)
{
	return (stack_t){ .ss_sp = thread_stack_top(thread), .ss_size = SIGNAL_STACK_SIZE };
}

static inline struct thread *thread_of_signal_stack(const stack_t *stack)
{
	return (struct thread *)((char *)stack->ss_sp + SIGNAL_STACK_SIZE);
}

static inline uint64_t *thread_slot(const struct thread *thread, unsigned int offset)
{
	return (uint64_t *)((char *)thread->slots + offset);
}

#endif
