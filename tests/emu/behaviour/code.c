// SPDX-License-Identifier: GPL-2.0
/*
 * Code that changes. It is all at one address, and takes the same branches in each run, which
 * differ from one version to the next. So its part of the recording can be compared with
 * single-stepping.
 */
#include <semaphore.h>
#include <sys/shm.h>

#include "case.h"

#define PLACE	     ((char *)0x30000000)
#define VERSIONS     4
#define VERSION_SIZE 32

/* After as many NOPs as its number it jumps, and then returns that number. */
static void *make_version(void *to, int number)
{
	const unsigned char rest[] = { 0xeb, 1, 0xcc, 0xb8, number, 0, 0, 0, 0xc3 };

	memset(to, 0x90, VERSION_SIZE);
	memcpy((char *)to + number, rest, sizeof(rest));
	return to;
}

static NOINLINE void expect_version(const void *code, int number)
{
	for (int i = 0; i < 2; i++)
		EXPECT(((int (*)(void))code)() == number);
}

static void map_place(int protection, int flags, int file)
{
	flags |= MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0);
	EXPECT(mmap(PLACE, 2 * PAGE, protection, flags, file, 0) == PLACE);
}

static void write_version(int file, off_t offset, int number)
{
	char bytes[VERSION_SIZE];

	EXPECT(pwrite(file, make_version(bytes, number), VERSION_SIZE, offset) == VERSION_SIZE);
}

static int make_file(const char *name, int number)
{
	int file = name ? open(name, O_RDWR | O_CREAT | O_EXCL, 0600) : memfd_create("code", 0);

	EXPECT(file >= 0 && !ftruncate(file, 2 * PAGE));
	write_version(file, 0, number);
	return file;
}

#define FOR_EACH_VERSION for (int number = 1; number <= VERSIONS; number++)

CASE(patched_in_place)
{
	map_place(ALL_ACCESS, MAP_PRIVATE, -1);
	FOR_EACH_VERSION
	{
		expect_version(make_version(PLACE, number), number);
		expect_version(make_version(PLACE + PAGE - 6, number), number);
	}
}

CASE(patched_just_ahead)
{
	/* MOV $PLACE, %ECX; XORB $1, 10(%ECX); then a jump whose distance that is, to RET or RET.
	 */
	static const unsigned char branch[] = { 0xb9, 0, 0,    0, 0x30, 0x80, 0x71,
						10,   1, 0xeb, 0, 0xc3, 0xc3 };
	/* The same MOV; INCB 9(%ECX); MOV $0, %EAX; RET */
	static const unsigned char number[] = { 0xb9, 0,    0, 0, 0x30, 0xfe, 0x41,
						9,    0xb8, 0, 0, 0,	0,    0xc3 };

	map_place(ALL_ACCESS, MAP_PRIVATE, -1);
	memcpy(PLACE, branch, sizeof(branch));
	for (int i = 0; i < VERSIONS; i++)
		((void (*)(void))PLACE)();
	memcpy(PLACE, number, sizeof(number));
	for (int i = 1; i <= VERSIONS; i++)
		EXPECT(((int (*)(void))PLACE)() == i);
}

static sem_t patched, ran;

THREAD(run_each_version)
{
	FOR_EACH_VERSION
	{
		sem_wait(&patched);
		expect_version(PLACE, number);
		sem_post(&ran);
	}
	return NULL;
}

CASE(patched_by_another_thread)
{
	pthread_t thread = start_thread(run_each_version, NULL);

	map_place(ALL_ACCESS, MAP_PRIVATE, -1);
	FOR_EACH_VERSION
	{
		expect_version(make_version(PLACE, number), number);
		sem_post(&patched);
		sem_wait(&ran);
	}
	join(thread);
}

CASE(patched_through_a_second_mapping)
{
	int file = make_file(NULL, 0);
	char *other = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, file, 0);

	for (int i = 0; i < 2; i++) {
		map_place(READ_EXECUTE, i ? MAP_PRIVATE : MAP_SHARED, file);
		FOR_EACH_VERSION
		{
			make_version(other, number);
			expect_version(PLACE, number);
		}
	}
}

CASE(patched_by_another_process)
{
	int id = shmget(IPC_PRIVATE, PAGE, 0700);

	EXPECT(shmat(id, PLACE, SHM_EXEC) == PLACE && !shmctl(id, IPC_RMID, NULL));
	FOR_EACH_VERSION
	{
		if (!fork())
			_exit(!make_version(PLACE, number));
		wait(NULL);
		expect_version(PLACE, number);
	}
}

CASE(patched_by_read)
{
	map_place(ALL_ACCESS, MAP_PRIVATE, -1);
	FOR_EACH_VERSION
	{
		EXPECT(read(make_file(NULL, number), PLACE, VERSION_SIZE) == VERSION_SIZE);
		expect_version(PLACE, number);
	}
}

CASE(patched_by_writing_its_file)
{
	int file = make_file(NULL, 0);

	map_place(READ_EXECUTE, MAP_SHARED, file);
	FOR_EACH_VERSION
	{
		write_version(file, 0, number);
		expect_version(PLACE, number);
	}
}

CASE(patched_by_writing_a_file_that_was_opened_to_read)
{
	int file = make_file("written", 0);

	map_place(READ_EXECUTE, MAP_PRIVATE, open("written", O_RDONLY));
	unlink("written");
	FOR_EACH_VERSION
	{
		write_version(file, 0, number);
		expect_version(PLACE, number);
	}
}

CASE(patched_through_proc)
{
	int memory = open("/proc/self/mem", O_RDWR);

	map_place(READ_EXECUTE, MAP_PRIVATE, -1);
	FOR_EACH_VERSION
	{
		write_version(memory, (uintptr_t)PLACE, number);
		expect_version(PLACE, number);
	}
}

static void flip(int number)
{
	EXPECT(!mprotect(PLACE, PAGE, READ_WRITE));
	make_version(PLACE, number);
	EXPECT(!mprotect(PLACE, PAGE, READ_EXECUTE));
	expect_version(PLACE, number);
}

CASE(writable_or_executable)
{
	map_place(PROT_NONE, MAP_PRIVATE, -1);
	FOR_EACH_VERSION
	flip(number);
}

static const char *new_name(int number)
{
	static char name[32];

	sprintf(name, "code-%d-%d", getpid(), number);
	return name;
}

CASE(file_patched_and_restored)
{
	map_place(READ_EXECUTE, MAP_PRIVATE, make_file(new_name(0), 0));
	expect_version(PLACE, 0);
	FOR_EACH_VERSION
	flip(number);
	EXPECT(!madvise(PLACE, PAGE, MADV_DONTNEED));
	expect_version(PLACE, 0);
}

CASE(replaced_by_other_files)
{
	FOR_EACH_VERSION
	{
		if (number % 2)
			munmap(PLACE, PAGE);
		map_place(READ_EXECUTE, MAP_PRIVATE, make_file(new_name(number), number));
		expect_version(PLACE, number);
	}
}

CASE(replaced_by_a_move)
{
	FOR_EACH_VERSION
	{
		char *page = make_version(map_pages(1, READ_WRITE), number);

		EXPECT(!mprotect(page, PAGE, READ_EXECUTE));
		EXPECT(mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, PLACE) == PLACE);
		expect_version(PLACE, number);
	}
}

FATAL_CASE(unmapped, SIGSEGV)
{
	map_place(PROT_NONE, MAP_PRIVATE, -1);
	flip(1);
	munmap(PLACE, PAGE);
	expect_version(PLACE, 1);
}

CASE(patched_after_a_fork)
{
	pid_t child;

	map_place(ALL_ACCESS, MAP_PRIVATE, -1);
	expect_version(make_version(PLACE, 1), 1);
	child = fork();
	expect_version(PLACE, 1);
	expect_version(make_version(PLACE, child ? 2 : 3), child ? 2 : 3);
	EXPECT(!child || !status_of(child));
}
