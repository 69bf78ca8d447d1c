// SPDX-License-Identifier: GPL-2.0
/* antics NAME [ARGUMENT...]: does one of the things that a tracer finds hard to follow. */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define landmark __attribute__((noipa))

static char **words;
static pthread_barrier_t meeting;
static volatile int counter;

static landmark void in_thread(void)
{
	counter++;
}

static landmark void in_handler(int signal __attribute__((unused)))
{
	counter++;
}

static pthread_t start(void *(*function)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, NULL))
		errx(1, "cannot make a thread");
	return thread;
}

static void *pass_by(void *unused)
{
	in_thread();
	return unused;
}

static void *linger(void *unused)
{
	in_thread();
	pthread_barrier_wait(&meeting);
	pause();
	return unused;
}

static pthread_t start_lingering(void)
{
	pthread_t thread = start(linger);

	pthread_barrier_wait(&meeting);
	return thread;
}

static int status_of_child(void)
{
	int status;

	return wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

static int non_canonical(void)
{
	int (*volatile smashed)(void) = (int (*)(void))0x4141414141414141;

	return smashed() + 1;
}

static int load(void)
{
	void *library = dlopen("libz.so.1", RTLD_NOW);
	const char *(*version)(void) = library ? dlsym(library, "zlibVersion") : NULL;

	return !version || !version() || dlclose(library);
}

static int rename_threads(void)
{
	return pthread_setname_np(start_lingering(), "other") ||
	       pthread_setname_np(pthread_self(), "myself");
}

static int execute(void)
{
	execv(words[0], words);
	puts(strerrorname_np(errno));
	return 0;
}

static void *execute_here(void *unused)
{
	execute();
	return unused;
}

static int execute_in_thread(void)
{
	start_lingering();
	pthread_join(start(execute_here), NULL);
	return 1;
}

static int execute_from_memory(void)
{
	int copy = memfd_create("copy", MFD_CLOEXEC), file = open(words[0], O_RDONLY);

	while (sendfile(copy, file, NULL, 1 << 20) > 0)
		continue;
	return fexecve(copy, words, environ);
}

static void report(long result)
{
	puts(result ? strerrorname_np(errno) : "done");
}

static int execute_wrongly(void)
{
	static char huge[1 << 20];
	char *const *volatile nowhere = (char *const *)16;

	memset(huge, 'x', sizeof(huge) - 1);
	report(execve(words[0], nowhere, environ));
	report(execve(words[0], words, nowhere));
	report(execve((const char *)nowhere, words, environ));
	report(execl(words[0], huge, NULL));
	report(execv(huge, words));
	report(execveat(-1, "relative", words, environ, 0));
	report(execveat(AT_FDCWD, words[0], words, environ, 1));
	report(execveat(AT_FDCWD, "", words, environ, 0));
	printf("next descriptor: %d\n", dup(0));
	return 0;
}

/* Each way in a child of its own. */
static int execute_at(void)
{
	for (int way = 0; way < 5; way++) {
		int closes = way % 2 ? O_CLOEXEC : 0;

		if (fork()) {
			status_of_child();
			continue;
		}
		if (way < 2)
			report(execveat(open(".", O_PATH | closes), words[0], words, environ, 0));
		else if (way < 4)
			report(fexecve(open(words[0], O_PATH | closes), words, environ));
		else
			report(execveat(AT_FDCWD, words[0], words, environ, AT_SYMLINK_NOFOLLOW));
		break;
	}
	return 0;
}

static int close_all_and_execute(void)
{
	closefrom(3);
	return execute();
}

static int spawn(void)
{
	return posix_spawnp(NULL, words[0], NULL, NULL, words, environ) ?: status_of_child();
}

static int threads_around_fork(void)
{
	start_lingering();
	return fork() ? status_of_child() : pthread_join(start(pass_by), NULL);
}

static pthread_t first_thread;

static void *abort_after_first(void *unused __attribute__((unused)))
{
	char state = 0;

	/* A join returns before the thread has quite ended. */
	pthread_join(first_thread, NULL);
	while (state != 'Z') {
		char path[64];
		FILE *file;

		snprintf(path, sizeof(path), "/proc/self/task/%d/stat", getpid());
		file = fopen(path, "r");
		if (!file || fscanf(file, "%*s %*s %c", &state) != 1)
			errx(1, "cannot read %s", path);
		fclose(file);
	}
	abort();
}

static int abort_leaderless(void)
{
	first_thread = pthread_self();
	start(abort_after_first);
	pthread_exit(NULL);
}

static int many_threads(void)
{
	for (long left = strtol(words[0], NULL, 10); left > 0; left--)
		pthread_join(start(pass_by), NULL);
	return 0;
}

static int timer(void)
{
	struct itimerval often = { { 0, 200 }, { 0, 200 } }, never = {};

	signal(SIGALRM, in_handler);
	setitimer(ITIMER_REAL, &often, NULL);
	while (counter < 20)
		continue;
	setitimer(ITIMER_REAL, &never, NULL);
	printf("%d\n", counter);
	return 0;
}

/* As a JIT does. */
static int flip_code(void)
{
	unsigned char *code = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return 1;
	*code = 0xc3; /* RET */
	for (long left = strtol(words[0], NULL, 10); left > 0; left--) {
		if (mprotect(code, 4096, PROT_READ | PROT_EXEC))
			return 1;
		((void (*)(void))code)();
		mprotect(code, 4096, PROT_READ | PROT_WRITE);
	}
	return load();
}

static void *spin(void *unused)
{
	for (int i = 0; i < 25000; i++)
		in_thread();
	return unused;
}

/*
 * These names fill the log twice, and under emulation a full log waits for its reader. So the
 * recorder has then been round all tasks, and knows which have ended.
 */
static void await_recorder(void)
{
	for (int i = 0; i < 10000; i++)
		prctl(PR_SET_NAME, "antics");
}

/* A child that crashes, then threads in turn. Each takes enough branches to fill its ring. */
static int busy_tasks(void)
{
	if (!fork()) {
		spin(NULL);
		abort();
	}
	status_of_child();
	for (long done = 1, count = strtol(words[0], NULL, 10); done <= count; done++) {
		pthread_join(start(spin), NULL);
		if (done == 2 || done == count)
			await_recorder();
	}
	return 0;
}

static int reserve_terabytes(void)
{
	return mmap(NULL, 1UL << 44, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} antics[] = {
		{ "non-canonical", non_canonical },
		{ "load", load },
		{ "rename", rename_threads },
		{ "exec", execute },
		{ "exec-in-thread", execute_in_thread },
		{ "exec-from-memory", execute_from_memory },
		{ "exec-wrongly", execute_wrongly },
		{ "exec-at", execute_at },
		{ "close-and-exec", close_all_and_execute },
		{ "spawn", spawn },
		{ "threads-around-fork", threads_around_fork },
		{ "threads", many_threads },
		{ "abort-leaderless", abort_leaderless },
		{ "timer", timer },
		{ "flip-code", flip_code },
		{ "busy-tasks", busy_tasks },
		{ "reserve", reserve_terabytes },
	};

	words = argv + 2;
	pthread_barrier_init(&meeting, NULL, 2);
	for (size_t i = 0; argc > 1 && i < sizeof(antics) / sizeof(antics[0]); i++) {
		if (!strcmp(argv[1], antics[i].name))
			return antics[i].run();
	}
	errx(2, "name one of the antics in the source");
}
