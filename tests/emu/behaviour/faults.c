// SPDX-License-Identifier: GPL-2.0
/* Signals that an instruction raises. */
#include <fenv.h>
#include <setjmp.h>
#include <sys/resource.h>
#ifdef __GLIBC__
#include <execinfo.h>
#endif

#include "case.h"

#define STACK_SIZE (16 * PAGE)

static volatile uintptr_t seen_ip, seen_address;
static const void *resume_at;
static sigjmp_buf escape;
static int *volatile nowhere;

static void note(const siginfo_t *info, void *context)
{
	printf("  signal %d, code %d, trap %ld\n", info->si_signo, info->si_code,
	       (long)SAVED(REG_TRAPNO));
	seen_ip = SAVED(REG_IP);
	seen_address = (uintptr_t)info->si_addr;
}

HANDLER(note_and_resume)
{
	note(info, context);
	SAVED(REG_IP) = (uintptr_t)resume_at;
	SAVED(REG_AX) = 42;
}

HANDLER(note_and_escape)
{
	note(info, context);
	siglongjmp(escape, 1);
}

/* The instruction has @pointer as %1. */
#define PROVOKE(name, instruction, pointer)                                         \
	do {                                                                        \
		LABEL name##_at[], name##_after[];                                  \
		long result = 0;                                                    \
		resume_at = name##_after;                                           \
		__asm__ volatile(#name "_at: " instruction "; ud2;" #name "_after:" \
				 : "+a"(result)                                     \
				 : "c"(pointer)                                     \
				 : "memory", "edx");                                \
		EXPECT(result == 42);                                               \
		SHOW(seen_ip - (uintptr_t)name##_at);                               \
	} while (0)

CASE(contexts_of_faults)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
	char *closed = map_pages(1, PROT_NONE);
	char *empty = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);

	for (size_t i = 0; i < COUNT(signals); i++)
		catch_signal(signals[i], note_and_resume, 0);
	PROVOKE(load, "mov 8(%1), %0", closed);
	EXPECT(seen_address == (uintptr_t)closed + 8);
	PROVOKE(past_the_end, "mov (%1), %0", empty);
	EXPECT(seen_address == (uintptr_t)empty);
	PROVOKE(undefined, "ud2", 0);
	EXPECT(seen_address == seen_ip);
	PROVOKE(division, "div %1", 0);
	EXPECT(seen_address == seen_ip);
	PROVOKE(privileged, "hlt", 0);
	PROVOKE(breakpoint, "int3", 0);
	PROVOKE(debug_trap, ".byte 0xf1", 0);
	EXPECT(seen_address == seen_ip);
	PROVOKE(too_long, ".fill 15, 1, 0x66; nop", 0);
	PROVOKE(lost_target, "jmp *(%1)", closed);
#ifdef __x86_64__
	PROVOKE(not_canonical, "call *%1", 1L << 62);
#endif
}

CASE(floating_point_traps)
{
	volatile double zero = 0;
	volatile long double long_zero = 0;
	uint32_t unmasked = 0x1f80 & ~(FE_DIVBYZERO << 7);
	uint16_t x87_unmasked = 0x37f & ~FE_DIVBYZERO;
	double one = 1;

	catch_signal(SIGFPE, note_and_escape, 0);
	if (!sigsetjmp(escape, 1)) {
		__asm__ volatile("ldmxcsr %1; divsd %2, %0" : "+x"(one) : "m"(unmasked), "m"(zero));
		EXPECT(false);
	}
	EXPECT(seen_address == seen_ip);
	if (!sigsetjmp(escape, 1)) {
		__asm__ volatile("fldcw %0" : : "m"(x87_unmasked));
		long_zero = 1 / long_zero;
		__asm__ volatile("fwait");
		EXPECT(false);
	}
	EXPECT(seen_address == seen_ip);
}

HANDLER(clear_alignment_check)
{
	SAVED(REG_EFL) &= ~0x40000;
	SAVED(REG_AX) = signal;
}

CASE(alignment_check)
{
	long words[2] = { 0 }, signal = 0;

	catch_signal(SIGBUS, clear_alignment_check, 0);
	__asm__ volatile("pushf; pop %1; or $0x40000, %1; push %1; popf; jmp 1f; 1: mov 1(%2), %1"
			 : "+a"(signal), "=&d"(words[1])
			 : "c"(words));
	SHOW(signal);
}

HANDLER(open_the_page)
{
	note(info, context);
	EXPECT(!mprotect((void *)(seen_address & -PAGE), PAGE, ALL_ACCESS));
}

CASE(instruction_across_pages)
{
	/* NOP; MOV $7, %EAX; RET */
	static const unsigned char function[] = { 0x90, 0xb8, 7, 0, 0, 0, 0xc3 };
	char *pages = map_pages(2, READ_WRITE), *start = pages + PAGE - 3;

	memcpy(start, function, sizeof(function));
	catch_signal(SIGSEGV, open_the_page, 0);
	EXPECT(!mprotect(pages, PAGE, READ_EXECUTE));
	for (int protection = PROT_NONE; protection <= PROT_READ; protection++) {
		EXPECT(!mprotect(pages + PAGE, PAGE, protection));
		seen_ip = 0;
		EXPECT(((int (*)(void))start)() == 7);
		EXPECT(seen_ip == (uintptr_t)start + 1 && seen_address == (uintptr_t)pages + PAGE);
	}
}

CASE(call_of_data)
{
	char *data = map_pages(1, READ_WRITE);

	*data = (char)0xc3;
	catch_signal(SIGSEGV, open_the_page, 0);
	((void (*)(void))data)();
	EXPECT(seen_ip == (uintptr_t)data && seen_address == seen_ip);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static NOINLINE int recurse(volatile char *outer)
{
	volatile char frame[200] = { *outer };

	return nowhere ? 0 : recurse(frame) + frame[1];
}

static void overflow_the_stack(void)
{
	EXPECT(!setrlimit(RLIMIT_STACK, &(struct rlimit){ 1 << 20, 1 << 20 }));
	recurse(&(char){ 0 });
}

CASE(stack_overflow)
{
	use_alternate_stack(map_pages(16, READ_WRITE), STACK_SIZE, 0);
	catch_signal(SIGSEGV, note_and_escape, SA_ONSTACK);
	if (!sigsetjmp(escape, 1))
		overflow_the_stack();
	SHOW(seen_ip - (uintptr_t)recurse < 200);
	/* In quarters of a MiB, since the stack's start is random. */
	SHOW(((uintptr_t)__builtin_frame_address(0) - seen_address + (1 << 17)) >> 18);
}

FATAL_CASE(stack_overflow_with_no_other_stack, SIGSEGV)
{
	catch_signal(SIGSEGV, note_and_escape, 0);
	overflow_the_stack();
}

FATAL_CASE(crash_with_all_signals_blocked, SIGSEGV)
{
	catch_signal(SIGSEGV, note_and_escape, 0);
	change_mask(SIG_BLOCK, 0);
	*nowhere = 1;
}

FATAL_CASE(crash_with_its_signal_ignored, SIGILL)
{
	signal(SIGILL, SIG_IGN);
	raise(SIGILL);
	puts("  a signal that is sent is ignored");
	__builtin_trap();
}

HANDLER(crash)
{
	puts("  in the handler");
	*nowhere = 1;
}

FATAL_CASE(crash_in_its_own_handler, SIGSEGV)
{
	catch_signal(SIGSEGV, crash, 0);
	*nowhere = 1;
}

HANDLER(note_and_exit)
{
	printf("  signal %d, code %d\n", signal, info->si_code);
	_exit(0);
}

CASE(frame_that_cannot_be_written)
{
	use_alternate_stack(map_pages(16, PROT_READ), STACK_SIZE, 0);
	catch_signal(SIGUSR1, crash, SA_ONSTACK);
	catch_signal(SIGSEGV, note_and_exit, 0);
	raise(SIGUSR1);
	EXPECT(false);
}

HANDLER(spoil_the_frame)
{
	((ucontext_t *)context)->uc_mcontext.fpregs = map_pages(16, PROT_NONE);
}

FATAL_CASE(frame_that_cannot_be_read, SIGSEGV)
{
	catch_signal(SIGUSR1, spoil_the_frame, 0);
	raise(SIGUSR1);
}

#ifdef __GLIBC__
HANDLER(unwind)
{
	void *frames[32];
	int count = backtrace(frames, COUNT(frames));

	SHOW(count);
	EXPECT(count > 3 && (greg_t)frames[2] == SAVED(REG_IP));
	_exit(0);
}

CASE(backtrace_through_a_handler)
{
	catch_signal(SIGSEGV, unwind, 0);
	*nowhere = 1;
	EXPECT(false);
}
#endif
