// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "base/libc.h"
#include "base/state.h"

/* The recorder binds the imports of Zydis to these. */
#define EXPORTED __attribute__((visibility("default")))

/* Linux keeps the number of the CPU in the limit of this segment. */
#define CPU_SELECTOR 0x7b

#define GLANCE_NS 100000

struct space space;
uint64_t vdso_clock;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
EXPORTED void *memcpy(void *to, const void *from, size_t size)
{
	void *start = to;

	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
	return start;
}

void *mempcpy(void *to, const void *from, size_t size)
{
	return (char *)memcpy(to, from, size) + size;
}

EXPORTED void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	for (; size >= sizeof(long); size -= sizeof(long))
		((long *)((char *)to + size))[-1] = ((const long *)((const char *)from + size))[-1];
	while (size--)
		((char *)to)[size] = ((const char *)from)[size];
	return to;
}

EXPORTED void *memset(void *to, int value, size_t size)
{
	void *start = to;

	__asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(value) : "memory");
	return start;
}

EXPORTED int memcmp(const void *first, const void *second, size_t size)
{
	const unsigned char *a = first, *b = second;

	for (size_t i = 0; i < size; i++) {
		if (a[i] != b[i])
			return a[i] - b[i];
	}
	return 0;
}

EXPORTED size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

int strncmp(const char *a, const char *b, size_t most)
{
	for (; most && *a && *a == *b; most--, a++)
		b++;
	return most ? (unsigned char)*a - (unsigned char)*b : 0;
}

int strcmp(const char *a, const char *b)
{
	return strncmp(a, b, SIZE_MAX);
}

/* From glibc 2.43 on, the name is also a macro. */
#undef strchr
char *strchr(const char *text, int wanted)
{
	while (*text && *text != (char)wanted)
		text++;
	return *text == (char)wanted ? (char *)text : NULL;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the compiler of Zydis has chosen these names. */
EXPORTED NORETURN void __stack_chk_fail(void);
EXPORTED NORETURN void __assert_fail(void);

void __stack_chk_fail(void)
{
	__builtin_trap();
}

void __assert_fail(void)
{
	__builtin_trap();
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

void nap(long ns)
{
	sys(ppoll, NULL, 0, &(struct timespec){ .tv_nsec = ns });
}

static long wait_until(uint32_t *word, uint32_t value, int flags, uint64_t until)
{
	const struct timespec time = { until / 1000000000, until % 1000000000 };
	const struct futex_waitv waiter = { value, (uintptr_t)word, FUTEX_32 | flags, 0 };
	long result = sys(futex_waitv, &waiter, 1, 0, &time, CLOCK_MONOTONIC);

	/* It is as new as Linux 5.16. */
	if (result != -ENOSYS && result != -EPERM)
		return result;
	while (shared_load(word) == value && now_ns() < until)
		nap(GLANCE_NS);
	return shared_load(word) == value ? -ETIMEDOUT : 0;
}

/* FUTEX_WAIT takes the deadline only if it is interrupted, as by a recorder that detaches. */
long wait_while(uint32_t *word, uint32_t value, int flags, long ns)
{
	return space.attached ? wait_until(word, value, flags, now_ns() + ns)
			      : sys(futex, word, FUTEX_WAIT | flags, value,
				    &(struct timespec){ .tv_nsec = ns });
}

long syscall(long number, ...)
{
	long args[6], result;
	va_list list;

	va_start(list, number);
	for (size_t i = 0; i < 6; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_futex && (int)args[1] == FUTEX_WAIT)
		result = wait_while((uint32_t *)args[0], args[2], 0,
				    ((struct timespec *)args[3])->tv_nsec);
	else
		result = sys_call(number, args[0], args[1], args[2], args[3], args[4], args[5]);
	return failed(result) ? -1 : result;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
	int (*quick)(clockid_t, struct timespec *) = (void *)vdso_clock;

	return quick ? quick(clock, now) : sys(clock_gettime, clock, now);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int sched_getcpu(void)
{
	unsigned int limit = 0;

	__asm__ volatile("lsl %1, %0" : "+r"(limit) : "r"(CPU_SELECTOR) : "cc");
	return limit & 0xfff;
}

uint64_t now_ns(void)
{
	struct timespec now = {};

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint64_t parse_number(const char **text, unsigned int radix)
{
	for (uint64_t number = 0;; ++*text) {
		unsigned int digit = **text >= 'a' ? **text - 'a' + 10 : **text - '0';

		if (digit >= radix || (**text > '9' && **text < 'a'))
			return number;
		number = number * radix + digit;
	}
}

char *put_number(char *to, uint64_t number)
{
	char *end = to + 1;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		end++;
	*end = '\0';
	for (char *at = end; at > to; number /= 10)
		*--at = '0' + number % 10;
	return end;
}

char *put_hex(char *to, uint64_t number, int least_digits)
{
	for (int digit = 15; digit >= 0; digit--) {
		if (number >> 4 * digit || digit < least_digits)
			*to++ = "0123456789abcdef"[number >> 4 * digit & 15];
	}
	*to = '\0';
	return to;
}

char *put_text(char *to, const char *text)
{
	return (char *)mempcpy(to, text, strlen(text) + 1) - 1;
}
