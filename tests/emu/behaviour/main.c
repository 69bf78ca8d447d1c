// SPDX-License-Identifier: GPL-2.0
/* behaviour NAME...: runs the cases of those names, or in files of those names, each in a child. */
#include <sys/time.h>

#include "case.h"

extern const struct test_case __start_cases[], __stop_cases[];

void failed(const char *file, int line, const char *condition)
{
	printf("  %s:%d: not true: %s (errno %d)\n", file, line, condition, errno);
	_exit(1);
}

void catch_signal(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	EXPECT(!sigaction(signal, &action, NULL));
}

sigset_t set_of(int signal)
{
	sigset_t set;

	if (signal) {
		sigemptyset(&set);
		sigaddset(&set, signal);
	} else {
		sigfillset(&set);
	}
	return set;
}

void change_mask(int how, int signal)
{
	sigset_t set = set_of(signal);

	EXPECT(!pthread_sigmask(how, &set, NULL));
}

uint64_t bits_of(const sigset_t *set)
{
	uint64_t bits;

	memcpy(&bits, set, sizeof(bits));
	return bits;
}

uint64_t blocked_now(void)
{
	sigset_t set;

	EXPECT(!pthread_sigmask(SIG_BLOCK, NULL, &set));
	return bits_of(&set);
}

void tick(long microseconds)
{
	struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };

	EXPECT(!setitimer(ITIMER_REAL, &timer, NULL));
}

void *map_pages(size_t count, int protection)
{
	void *pages = mmap(NULL, count * PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	EXPECT(pages != MAP_FAILED);
	return pages;
}

void use_alternate_stack(void *stack, size_t size, int flags)
{
	EXPECT(!sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = size, .ss_flags = flags },
			    NULL));
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	EXPECT(!pthread_create(&thread, NULL, function, argument));
	return thread;
}

void *join(pthread_t thread)
{
	void *result;

	EXPECT(!pthread_join(thread, &result));
	return result;
}

int status_of(pid_t child)
{
	int status;

	EXPECT(child > 0 && waitpid(child, &status, __WALL) == child);
	return status;
}

static bool is_named(const struct test_case *test, const char *name)
{
	const char *file = strrchr(test->file, '/') + 1;

	return !strcmp(test->name, name) ||
	       (!strncmp(file, name, strlen(name)) && !strcmp(file + strlen(name), ".c"));
}

static bool passes(const struct test_case *test)
{
	pid_t child;
	int status;

	printf("%s\n", test->name);
	child = fork();
	if (!child) {
		test->run();
		_exit(0);
	}
	status = status_of(child) & ~0x80; /* the bit for a core */
	if (status != test->signal)
		printf("  FAILED with status %#x\n", status);
	return status == test->signal;
}

int main(int argc, char **argv)
{
	bool passed = true;

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 1; i < argc; i++) {
		int found = 0;

		for (const struct test_case *test = __start_cases; test < __stop_cases; test++) {
			if (is_named(test, argv[i])) {
				passed &= passes(test);
				found++;
			}
		}
		EXPECT(found);
	}
	return !passed;
}
