/* SPDX-License-Identifier: GPL-2.0 */
/* The ways into the cache and into the kernel. A signal handler can tell how far each has got. */
#ifndef DSTRACE_EMU_BASE_SWITCH_H
#define DSTRACE_EMU_BASE_SWITCH_H

/* In struct thread. */
#define THREAD_RSP	 120
#define THREAD_RIP	 128
#define THREAD_RFLAGS	 136
#define THREAD_OWN_STACK 144
#define THREAD_HOLDING	 152

/* Where the registers begin in struct context. */
#define CONTEXT_REGS 40

/* In struct emu_slots. */
#define SLOT_INDEX   0
#define SLOT_EXIT    4
#define SLOT_STOLEN  8 /* the program's value of the register that holds the index */
#define SLOT_RCX     16
#define SLOT_SCRATCH 24
#define SLOT_RSP     32
#define SLOT_NEXT    40 /* where enter_cache() jumps */
#define SLOT_THREAD  48
#define SLOT_RSEQ    56 /* the address of the pointer in its struct rseq */

/* How the ways into the program's code return. */
#define LEFT_BY_EXIT   0
#define LEFT_BY_SIGNAL 1 /* @regs are as the signal found them */
#define NEVER_ENTERED  2 /* a signal is held, and @regs are untouched */

#define ABORTED (-512)

#ifndef __ASSEMBLER__

#include "base/state.h"

#pragma GCC visibility push(hidden)

/* Each loads @thread->regs, unless it holds a signal. The first takes RIP from SLOT_NEXT. */
int enter_cache(struct thread *thread);
int enter_by_iret(struct thread *thread, uint64_t rip, uint64_t cs, uint64_t rflags);
/* From entering to entering_end, nothing is lost by going to left_cache with NEVER_ENTERED. */
extern const char entering[], entering_end[], left_cache[];
/* Translated code jumps here, in 64-bit mode, to return with LEFT_BY_EXIT. */
extern const char gate_with_gs[], gate_with_fs[];

/* Unless @holding is set, which gives ABORTED. From each window, a handler goes to its _abort. */
long call_64(const uint32_t *holding, long number, const uint64_t args[6]);
long call_32(const uint32_t *holding, long number, const uint64_t args[6]);
extern const char call_64_window[], call_64_return[], call_64_abort[];
extern const char call_32_window[], call_32_return[], call_32_abort[];

/*
 * Makes rt_sigreturn load the signal mask, the signal stack and the FPU state of @context, and
 * returns 0. With @holding, it is the program's own call, and may give ABORTED.
 */
long load_context(struct context *context, const uint32_t *holding);
extern const char load_context_window[], load_context_abort[], load_context_return[];
/* The same with the registers of @context. */
NORETURN void resume_context(const struct context *context);
extern const char signal_restorer[];

/* The child calls @start on @stack, if that is not NULL; @args must name no other stack. */
long clone_on_stack(bool compat, long number, const uint64_t args[6], void *stack,
		    void (*start)(struct thread *), struct thread *thread);
NORETURN void call_on_stack(void *stack, void (*start)(struct thread *), struct thread *thread);
/* The memory may hold the caller's stack. */
NORETURN void unmap_and_exit(void *memory, size_t size, bool compat, long number, long status);

void raise_int3(void);
void raise_int1(void);
extern const char raise_int3_return[], raise_int1_return[];

/* As guest_copy(); then its one instruction that may fault, and the next. */
size_t copy_until_fault(void *to, const void *from, size_t size);
extern const char guest_copy_move[], guest_copy_moved[];

void save_vectors(uint64_t vectors[32]);
void load_vectors(const uint64_t vectors[32]);

#pragma GCC visibility pop

#endif

#endif
