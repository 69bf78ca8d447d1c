// SPDX-License-Identifier: GPL-2.0
/* introspect NAME [ARGUMENT...]: prints what a program can learn of its own process. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1UL << 20)

static char **words;
static char text[1 << 18];

static void show(const char *what, long result)
{
	printf("%s: %s\n", what, result < 0 ? strerrorname_np(errno) : "done");
}

/* In pieces of @size, by read(), pread() or readv(). */
static size_t read_all(int fd, size_t size, char how)
{
	size_t total = 0;
	ssize_t got;

	do {
		struct iovec parts[] = { { NULL, 0 }, { text + total, size } };

		got = how == 'p'   ? pread(fd, text + total, size, total)
		      : how == 'v' ? readv(fd, parts, 2)
				   : read(fd, text + total, size);
		total += got;
	} while (got > 0);
	if (got)
		err(1, "cannot read");
	text[total] = '\0';
	return total;
}

static size_t read_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	size_t size = read_all(fd, 4096, 'r');

	close(fd);
	return size;
}

static int start(void)
{
	char **after = environ;
	ElfW(auxv_t) * auxv, *entry;
	struct timespec now;

	while (*after++)
		continue;
	auxv = (ElfW(auxv_t) *)after;
	printf("stack %p %p %p, heap %p, descriptor %d\n", words, words[-1], auxv, sbrk(0), dup(0));
	for (entry = auxv; entry->a_type; entry++)
		printf("%ld %#lx\n", (long)entry->a_type, (long)entry->a_un.a_val);
	printf("%s %s\n", (char *)getauxval(AT_EXECFN), (char *)getauxval(AT_PLATFORM));
	read_file("/proc/self/auxv");
	printf("saved auxv differs: %d\n", !!memcmp(text, auxv, (char *)entry - (char *)auxv));
	fwrite(text, 1, read_file("/proc/self/cmdline"), stdout);
	fwrite(text, 1, read_file("/proc/self/comm"), stdout);
	fwrite(text, 1, read_file("/proc/self/maps"), stdout);
	show("clock", clock_gettime(CLOCK_MONOTONIC, &now));
	show("clock of the kernel's", clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now));
	return 0;
}

static void *rest(void *unused)
{
	pause();
	return unused;
}

static int maps(void)
{
	int fd = open("/proc/self/maps", O_RDONLY);
	pthread_t thread;

	for (int i = 0; i < 100; i++) {
		if (mmap(NULL, 4096, i % 2 * PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
		    MAP_FAILED)
			return 1;
	}
	pthread_create(&thread, NULL, rest, NULL);
	printf("first read: %zd\n", read(fd, text, 8192));
	for (const char *how = "rpv"; *how; how++) {
		lseek(fd, 0, SEEK_SET);
		fwrite(text, 1, read_all(fd, *how == 'r' ? 7 : 1000, *how), stdout);
	}
	printf("end: %ld\n", (long)lseek(fd, 0, SEEK_CUR));
	printf("back: %ld\n", (long)lseek(fd, -300, SEEK_CUR));
	fwrite(text, 1, read_all(fd, 100, 'r'), stdout);
	fwrite(text, 1, pread(fd, text, 50, 2000), stdout);
	read_file("/proc/thread-self/smaps");
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		puts(strchr(line, '-') || !strncmp(line, "Size", 4) ? line : "");
	return 0;
}

static void ignore(int signal __attribute__((unused)))
{
}

/* The fields of a file that has one line, by their numbers up to a 0. */
static void show_fields(const char *path, const int *wanted)
{
	int number = 1;

	read_file(path);
	for (char *field = strtok(text, " "); field; field = strtok(NULL, " "), number++) {
		if (number == *wanted)
			printf("%s %d: %s\n", path, *wanted++, field);
	}
}

static int figures(void)
{
	sigset_t blocked = {};

	signal(SIGUSR1, ignore);
	signal(SIGFPE, SIG_IGN);
	sigaddset(&blocked, SIGBUS);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	setrlimit(RLIMIT_AS, &(struct rlimit){ 300 * MIB, 400 * MIB });
	fwrite(text, 1, read_file("/proc/self/limits"), stdout);
	read_file("/proc/self/status");
	for (const char *key = "VmSize VmData SigBlk SigIgn SigCgt "; *key; key += 7) {
		char *line = memmem(text, strlen(text), key, 6);

		printf("%.*s\n", (int)strcspn(line, "\n"), line);
	}
	show_fields("/proc/self/stat", (int[]){ 2, 23, 26, 27, 28, 32, 33, 34, 45, 47, 48, 51, 0 });
	show_fields("/proc/self/statm", (int[]){ 1, 6, 0 });
	return 0;
}

/* Whether a child that has only just started seems to run the translator. */
static int child(void)
{
	for (int i = 0; i < 10; i++) {
		char link[32], target[PATH_MAX] = "";
		pid_t id;

		if (posix_spawn(&id, "/bin/sleep", NULL, NULL, (char *[]){ "sleep", "999", NULL },
				NULL))
			return 1;
		snprintf(link, sizeof(link), "/proc/%d/exe", id);
		if (readlink(link, target, sizeof(target) - 1) < 0)
			return 1;
		printf("%d\n", !!strstr(target, "memfd"));
		kill(id, SIGKILL);
		wait(NULL);
	}
	return 0;
}

static void show_program(int folder, const char *path)
{
	char target[PATH_MAX] = "", few[8] = "";
	int fd = openat(folder, path, O_RDONLY);
	struct stat file = {};
	unsigned int sum = 0;

	readlinkat(folder, path, target, sizeof(target) - 1);
	readlinkat(folder, path, few, sizeof(few) - 1);
	fstatat(folder, path, &file, 0);
	for (size_t left = read_all(fd, 4096, 'r'); left--;)
		sum = sum * 31 + text[left];
	printf("%s %s, size %ld, sum %x\n", few, target, (long)file.st_size, sum);
	close(fd);
}

/* With a word, it deletes itself and then runs itself. */
static int exe(void)
{
	char parent[32];

	if (words[0])
		unlink(words[-2]);
	show_program(AT_FDCWD, "/proc/self/exe");
	show_program(AT_FDCWD, "/proc//thread-self/./exe");
	show_program(open("/proc/self", O_PATH), "exe");
	snprintf(parent, sizeof(parent), "/proc/%d/exe", getpid());
	fflush(stdout);
	if (!fork()) {
		show_program(AT_FDCWD, parent);
		return 0;
	}
	wait(NULL);
	if (words[0])
		execl("/proc/self/exe", "again", "name", NULL);
	return !!words[0];
}

static int name(void)
{
	printf("%s ", (char *)getauxval(AT_EXECFN));
	return !fwrite(text, 1, read_file("/proc/self/comm"), stdout);
}

static void show_limit(int resource)
{
	struct rlimit limit;

	getrlimit(resource, &limit);
	printf("limit %lx %lx\n", (long)limit.rlim_cur, (long)limit.rlim_max);
}

/* Each limit has 256 MiB, of which the C library takes a few. */
static int limits(void)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	size_t count = 0;

	show_limit(RLIMIT_AS);
	show_limit(RLIMIT_DATA);
	show("heap", sbrk(300 * MIB) == (void *)-1 ? -1 : 0);
	while (count < 100 && mmap(NULL, 16 * MIB, PROT_WRITE, flags, -1, 0) != MAP_FAILED)
		count++;
	printf("%zu mappings\n", count);
	show("raise", setrlimit(RLIMIT_AS, &(struct rlimit){ 512 * MIB, 512 * MIB }));
	show("swap", setrlimit(RLIMIT_AS, &(struct rlimit){ 2 * MIB, MIB }));
	show_limit(RLIMIT_AS);
	return 0;
}

static int lock_all(void)
{
	show("lock", mlockall(MCL_CURRENT));
	read_file("/proc/self/status");
	printf("%.20s\n", strstr(text, "VmLck"));
	show("unlock", munlockall());
	return 0;
}

static __attribute__((noipa)) int answer(void)
{
	return 0x12345;
}

static int patch(void)
{
	char *place = memmem(answer, 32, "\x45\x23\x01", 3);
	int before = answer();

	show("write", pwrite64(open("/proc/self/mem", O_RDWR), "\x46", 1, (uintptr_t)place));
	printf("%x %x\n", before, answer());
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} views[] = {
		{ "start", start }, { "maps", maps },	    { "exe", exe },
		{ "name", name },   { "limits", limits },   { "lock", lock_all },
		{ "patch", patch }, { "figures", figures }, { "child", child },
	};

	words = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(views) / sizeof(views[0]); i++) {
		if (!strcmp(argv[1], views[i].name))
			return views[i].run();
	}
	errx(2, "name one of the views in the source");
}
