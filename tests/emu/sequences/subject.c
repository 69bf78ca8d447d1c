// SPDX-License-Identifier: GPL-2.0
/*
 * Runs ./code as ./board says. It prints its process id, and waits for a byte from its judge. From
 * then on it is only in that code or in its handler.
 */
#include <cpuid.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "board.h"

#ifdef __x86_64__
static const int places[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
			      REG_RSI, REG_RDI, REG_R8,	 REG_R9,  REG_R10, REG_R11,
			      REG_R12, REG_R13, REG_R14, REG_R15 };
static const int segments[] = { REG_CSGSFS };
#define REG_IP	      REG_RIP
#define FXSAVE_OFFSET 0
#else
static const int places[] = {
	REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP, REG_EBP, REG_ESI, REG_EDI
};
static const int segments[] = { REG_CS, REG_DS, REG_ES, REG_FS, REG_GS, REG_SS };
#define REG_IP	      REG_EIP
#define FXSAVE_OFFSET 112
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RESUME_FLAG  0x10000

/* In an XSAVE area. */
#define MXCSR	     24
#define PRESENT_BITS 512

/* The registers of the x87, SSE, AVX and AVX-512, by their bits. */
static struct part {
	unsigned int offset, size;
} parts[8] = { { 32, 128 }, { 160, 32 * sizeof(long) } };

static struct board *board;
static int code_file;

static void find_parts(void)
{
	unsigned int ecx, edx;

	for (int i = 2; i < 8; i++) {
		if (i != 3 && i != 4)
			__get_cpuid_count(13, i, &parts[i].size, &parts[i].offset, &ecx, &edx);
	}
}

static void map_code(void)
{
	void *base = (void *)(uintptr_t)board->base;
	int protection = PROT_READ | PROT_EXEC, flags = MAP_PRIVATE | MAP_FIXED;
	size_t size = lseek(code_file, 0, SEEK_END);

	if (board->writable) {
		protection |= PROT_WRITE;
		flags |= MAP_ANONYMOUS;
	}
	if (mmap(base, size, protection, flags, board->writable ? -1 : code_file, 0) != base ||
	    (board->writable && pread(code_file, base, size, 0) < 0))
		err(1, "cannot map the code");
}

/* A part that is in its first state may be left unwritten. */
static void copy_vectors(uint8_t *to, const uint8_t *area)
{
	memcpy(to, area + MXCSR, 4);
	to += 8;
	for (size_t i = 0; i < COUNT(parts); to += parts[i++].size) {
		if (area[PRESENT_BITS] >> i & 1)
			memcpy(to, area + parts[i].offset, parts[i].size);
	}
}

static void report(const siginfo_t *info, const greg_t *saved, const uint8_t *area)
{
	struct context *seen = &board->seen;

	memset(seen, 0, sizeof(*seen));
	for (size_t i = 0; i < COUNT(places); i++)
		seen->registers[i] = (unsigned long)saved[places[i]];
	for (size_t i = 0; i < COUNT(segments); i++)
		seen->segments = seen->segments << 8 | saved[segments[i]];
	seen->ip = (unsigned long)saved[REG_IP];
	seen->flags = saved[REG_EFL];
	seen->signal = info->si_signo;
	if (info->si_signo == ASYNC_SIGNAL) {
		seen->flags &= ~RESUME_FLAG;
	} else {
		seen->code = info->si_code;
		seen->address = (uintptr_t)info->si_addr;
		seen->trap = saved[REG_TRAPNO];
		/* Its lowest bit tells whether the page had been touched before. */
		seen->error = saved[REG_ERR] & ~1;
	}
	copy_vectors(seen->vectors, area);
	__atomic_store_n(&board->marker, REPORT, __ATOMIC_RELEASE);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static void handle(int signal, siginfo_t *info, void *pointer)
{
	mcontext_t *context = &((ucontext_t *)pointer)->uc_mcontext;
	uint8_t *area = (uint8_t *)context->fpregs + FXSAVE_OFFSET;
	const uint32_t all_masked = 0x1f80;

	(void)signal;
	report(info, context->gregs, area);
	switch (board->order) {
	case ORDER_EXIT:
		_exit(0);
	case ORDER_RESTART:
		if (board->cold)
			map_code();
		for (size_t i = 0; i < COUNT(places); i++)
			context->gregs[places[i]] = board->next.registers[i];
		context->gregs[REG_EFL] = 0;
		area[PRESENT_BITS] = 0;
		memcpy(area + MXCSR, &all_masked, sizeof(all_masked));
		/* fallthrough */
	case ORDER_SKIP:
		context->gregs[places[SP]] = board->base + STACK_TOP;
		context->gregs[REG_IP] = board->next.ip;
	}
}

/* SIGTRAP stays unblocked, or the judge's traps would reset its handler. */
static void catch_signals(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, ASYNC_SIGNAL };
	static char memory[1 << 16];
	stack_t stack = { .ss_sp = memory, .ss_size = sizeof(memory) };
	struct sigaction action = { .sa_sigaction = handle,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };

	sigaddset(&action.sa_mask, ASYNC_SIGNAL);
	sigaltstack(&stack, NULL);
	for (size_t i = 0; i < COUNT(signals); i++)
		sigaction(signals[i], &action, NULL);
}

int main(void)
{
	int file = open("board", O_RDWR);
	struct board first;
	pid_t pid = getpid();

	code_file = open("code", O_RDONLY);
	if (code_file < 0 || read(file, &first, sizeof(first)) != sizeof(first))
		err(1, "cannot read the code and the board");
	board = mmap((void *)(uintptr_t)(first.base + BOARD_OFFSET), sizeof(first),
		     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, file, 0);
	if (board == MAP_FAILED)
		err(1, "cannot map the board");
	find_parts();
	map_code();
	catch_signals();
	if (write(STDOUT_FILENO, &pid, sizeof(pid)) < 0 || read(STDIN_FILENO, &pid, 1) != 1)
		errx(1, "the judge has gone");
	__builtin_trap();
}
