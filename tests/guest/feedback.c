// SPDX-License-Identifier: GPL-2.0
/*
 * feedback bts|pt BUFFER INPUT...: a client of <dstrace/feedback.h>. For each input it prints
 * a line of "INDEX:COUNT" for the counters that are not 0, or "error CODE MESSAGE".
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <dstrace/feedback.h>

static struct dstrace_error error = DSTRACE_ERROR_INIT;
static struct dstrace_feedback *feedback;
static uint8_t bitmap[1 << 16];

/* The loop begins at the entry, so one counter gets all @rounds - 1 of its branches. */
static __attribute__((noinline)) void spin(unsigned long rounds)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* With 0, it takes no branch that it does not take otherwise. */
static __attribute__((noinline)) void fall_through(unsigned long skip)
{
	__asm__ volatile("test %0, %0; jnz 1f; nop; 1:" : : "r"(skip));
}

static void move_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

/* The same branches of ours each time, but switches, faults, the vDSO and a new library. */
static void disturb(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);
	double (*cosine)(double) = (double (*)(double))dlsym(library, "cos");
	struct timespec now;

	move_to(0);
	cosine(1);
	usleep(1000);
	move_to(1);
	clock_gettime(CLOCK_MONOTONIC, &now);
	dlclose(library);
}

static void run_generated_code(void)
{
	unsigned char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*code = 0xc3;
	((void (*)(void))code)();
}

static void *load_library(void *unused __attribute__((unused)))
{
	return dlsym(dlopen("libm.so.6", RTLD_NOW), "fegetround");
}

static void call_library_of_another_thread(void)
{
	pthread_t thread;
	void *function;

	pthread_create(&thread, NULL, load_library, NULL);
	pthread_join(thread, &function);
	((int (*)(void))function)();
}

static void print_error(void)
{
	printf("error %d %s\n", error.code, error.message);
}

static void *start_elsewhere(void *unused)
{
	if (dstrace_feedback_start(feedback, &error))
		print_error();
	return unused;
}

static void misuse(void)
{
	pthread_t thread;

	if (dstrace_feedback_stop(feedback, &error))
		print_error();
	pthread_create(&thread, NULL, start_elsewhere, NULL);
	pthread_join(thread, NULL);
	fflush(stdout);
	if (!fork()) {
		start_elsewhere(NULL);
		dstrace_feedback_close(feedback);
		exit(0);
	}
	wait(NULL);
}

static void trace(const char *input)
{
	unsigned long number = strtoul(input + 1, NULL, 10);

	if (dstrace_feedback_start(feedback, &error))
		errx(1, "%s", error.message);
	if (*input == 's')
		spin(number);
	else if (*input == 'f')
		fall_through(number);
	else if (*input == 'd')
		disturb();
	else if (*input == 'g')
		run_generated_code();
	else if (*input == 't')
		call_library_of_another_thread();
	if (dstrace_feedback_stop(feedback, &error)) {
		print_error();
		return;
	}
	for (size_t i = 0; i < sizeof(bitmap); i++) {
		if (bitmap[i])
			printf("%zu:%u ", i, bitmap[i]);
	}
	putchar('\n');
}

/* An input is sROUNDS, fSKIP, d, g or t; after a "+" it comes with no reset. "misuse" is none. */
int main(int argc, char **argv)
{
	struct dstrace_feedback_options options = {
		.size = sizeof(options),
		.bitmap = bitmap,
		.bitmap_size = sizeof(bitmap),
	};

	if (argc < 3)
		errx(2, "usage: feedback bts|pt BUFFER INPUT...");
	options.kind = strcmp(argv[1], "pt") ? DSTRACE_TRACE_BTS : DSTRACE_TRACE_PT;
	options.buffer = strtoul(argv[2], NULL, 10);
	if (getenv("COVER_LIBM"))
		options.object = dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
	if (dstrace_feedback_open(&options, &feedback, &error))
		errx(1, "%s", error.message);
	for (char **input = argv + 3; *input; input++) {
		if (**input != '+')
			dstrace_feedback_reset(feedback);
		if (!strcmp(*input, "misuse"))
			misuse();
		else
			trace(*input + (**input == '+'));
	}
	dstrace_feedback_close(feedback);
	return 0;
}
