/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A case checks what every kernel promises, and prints what may depend on the kernel or the CPU. It
 * prints the same in each run on one machine, so a traced run can be compared with a native one.
 */
#ifndef BEHAVIOUR_CASE_H
#define BEHAVIOUR_CASE_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

struct test_case {
	const char *file, *name;
	void (*run)(void);
	long signal;
};

/* A case that must die of @signal, or with 0 return. */
#define FATAL_CASE(name, signal)                                                            \
	static void name(void);                                                             \
	static const struct test_case name##_case                                           \
		__attribute__((used, section("cases"),                                      \
			       aligned(sizeof(long)))) = { __FILE__, #name, name, signal }; \
	static void name(void)
#define CASE(name) FATAL_CASE(name, 0)

#define EXPECT(condition) ((condition) ? (void)0 : failed(__FILE__, __LINE__, #condition))
#define SHOW(value)	  printf("  %s = %#llx\n", #value, (unsigned long long)(value))

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NOINLINE     __attribute__((noinline))
#define PAGE	     4096
#define READ_WRITE   (PROT_READ | PROT_WRITE)
#define READ_EXECUTE (PROT_READ | PROT_EXEC)
#define ALL_ACCESS   (READ_WRITE | PROT_EXEC)

#ifdef __x86_64__
#define REG_IP REG_RIP
#define REG_AX REG_RAX
#define REG_SP REG_RSP
#else
#define REG_IP REG_EIP
#define REG_AX REG_EAX
#define REG_SP REG_ESP
#endif
/* In a handler. */
#define SAVED(reg) (((ucontext_t *)context)->uc_mcontext.gregs[reg])
#define HANDLER(name)                                             \
	static void name(int signal __attribute__((unused)),      \
			 siginfo_t *info __attribute__((unused)), \
			 void *context __attribute__((unused)))
#define THREAD(name) static void *name(void *argument __attribute__((unused)))

/* A label of assembly code in the same file. */
#define LABEL extern __attribute__((visibility("hidden"))) const char

_Noreturn void failed(const char *file, int line, const char *condition);
void catch_signal(int signal, void (*handler)(int, siginfo_t *, void *), int flags);
/* With 0, the set of all. */
sigset_t set_of(int signal);
void change_mask(int how, int signal);
/* Signal 1 is the lowest bit. */
uint64_t bits_of(const sigset_t *set);
uint64_t blocked_now(void);
/* Sends SIGALRM so often, or with 0 no more. */
void tick(long microseconds);
void *map_pages(size_t count, int protection);
void use_alternate_stack(void *stack, size_t size, int flags);
pthread_t start_thread(void *(*function)(void *), void *argument);
void *join(pthread_t thread);
int status_of(pid_t child);

#endif
