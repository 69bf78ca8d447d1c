// SPDX-License-Identifier: GPL-2.0
/* What the CPU and the kernel offer besides: CPUID, the vDSO, rseq and io_uring. */
#include <cpuid.h>
#include <sched.h>
#include <sys/auxv.h>
#include <time.h>
#ifdef __GLIBC__
#include <linux/io_uring.h>
#include <sys/rseq.h>
#endif

#include "case.h"

CASE(features_of_the_cpu)
{
	static const unsigned int leaves[] = { 1, 7, 13, 0x80000001 };
	unsigned int a = 0, b = 0, c = 0, d = 0;

	for (size_t i = 0; i < COUNT(leaves); i++) {
		__get_cpuid_count(leaves[i], 0, &a, &b, &c, &d);
		/* In leaf 1, EBX has the number of the CPU. */
		printf("  %x %x %x %x\n", a, i ? b : 0, c, d);
	}
	if (__builtin_cpu_supports("avx512f"))
		__asm__ volatile("vpternlogd $0xff, %zmm1, %zmm1, %zmm1; vzeroupper");
	SHOW(getauxval(AT_HWCAP));
	SHOW(getauxval(AT_HWCAP2));
}

CASE(clocks)
{
	struct timespec before, between, after;

	EXPECT(!clock_gettime(CLOCK_MONOTONIC, &before));
	EXPECT(!syscall(SYS_getcpu, NULL, NULL, NULL) && sched_getcpu() >= 0);
	EXPECT(!clock_gettime(CLOCK_THREAD_CPUTIME_ID, &between) && time(NULL) > 0);
	EXPECT(!clock_gettime(CLOCK_MONOTONIC, &after));
	EXPECT(after.tv_sec > before.tv_sec || after.tv_nsec >= before.tv_nsec);
}

#ifdef __x86_64__
CASE(registers_after_a_system_call)
{
	LABEL after_the_call[];
	register long r11 __asm__("r11");
	long result = SYS_getpid, rcx;

	__asm__ volatile("cmp %0, %0; stc; syscall; after_the_call:"
			 : "+a"(result), "=c"(rcx), "=r"(r11));
	SHOW(r11);
	EXPECT(result == getpid() && rcx == (long)after_the_call);
	EXPECT(syscall(9999) < 0 && errno == ENOSYS);
}

CASE(system_call_of_32_bit_code)
{
	long result = 20; /* getpid */

	__asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11");
	EXPECT(result == getpid());
}
#endif

#ifdef __GLIBC__
static struct rseq *own_rseq(void)
{
	return (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
}

THREAD(check_registration)
{
	SHOW(__rseq_size);
	EXPECT(!__rseq_size || (int)own_rseq()->cpu_id >= 0);
	return NULL;
}

CASE(rseq_is_registered)
{
	check_registration(NULL);
	join(start_thread(check_registration, NULL));
}

#ifdef __x86_64__
#define ADDRESS(label) ".quad " label ";"
#else
#define ADDRESS(label) ".long " label ", 0;"
#endif
/* The descriptor of the section from the label 1 to 2, which is left for 3. */
#define DESCRIPTOR(name)                                                                 \
	".pushsection __rseq_cs, \"aw\"; .balign 32;" name ": .long 0, 0;" ADDRESS("1f") \
		ADDRESS("2f - 1f") ADDRESS("3f") ".popsection;"
#define SIGNATURE ".byte 0x0f, 0xb9, 0x3d; .long 0x53053053;"

static long counters[CPU_SETSIZE];
static volatile int aborted;

/* With no lock, so it loses counts unless the kernel restarts it. False then. */
static NOINLINE bool count_on_this_cpu(struct rseq *rseq)
{
	LABEL counting[];
	unsigned int cpu = *(volatile uint32_t *)&rseq->cpu_id_start;
	const void *scratch = counting;

	__asm__ volatile(
		DESCRIPTOR(
			"counting") "mov %0, %1;"
				    "1: cmp %3, %4; jne 3f; mov %2, %0; pause; pause; inc %0; mov %0, %2;"
				    "2: jmp 4f;" SIGNATURE "3: xor %0, %0; 4:"
		: "+&r"(scratch), "=m"(rseq->rseq_cs), "+m"(counters[cpu % CPU_SETSIZE])
		: "r"(cpu), "m"(rseq->cpu_id));
	return scratch;
}

THREAD(count_a_lot)
{
	for (int i = 0; i < 100000;)
		i += count_on_this_cpu(own_rseq());
	return NULL;
}

HANDLER(let_another_run)
{
	sched_yield();
}

CASE(rseq_counters)
{
	pthread_t threads[4];
	long sum = 0;

	if (!__rseq_size)
		return;
	catch_signal(SIGALRM, let_another_run, SA_RESTART);
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(count_a_lot, NULL);
	change_mask(SIG_BLOCK, SIGALRM);
	tick(500);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
	for (size_t i = 0; i < COUNT(counters); i++)
		sum += counters[i];
	EXPECT(sum == 100000 * COUNT(threads));
}

LABEL faulting[], after_the_abort[];

HANDLER(note_the_abort)
{
	EXPECT(SAVED(REG_IP) == (greg_t)after_the_abort && !own_rseq()->rseq_cs);
	aborted++;
}

CASE(rseq_is_aborted_by_a_fault)
{
	if (!__rseq_size)
		return;
	catch_signal(SIGSEGV, note_the_abort, 0);
	while (!aborted)
		__asm__ volatile(
			DESCRIPTOR(
				"faulting") "mov %1, %0; 1: nop; movb $0, (%2); 2: ud2;" SIGNATURE
					    "3: after_the_abort:"
			: "=m"(own_rseq()->rseq_cs)
			: "r"(faulting), "r"(0L)
			: "memory");
}

HANDLER(nothing)
{
}

/* A read, and then a wait under a mask that lets a pending signal in. */
CASE(io_uring)
{
	struct io_uring_params layout = { 0 };
	int ring = syscall(SYS_io_uring_setup, 4, &layout), ends[2];
	sigset_t others = set_of(SIGHUP);
	struct io_uring_sqe *requests;
	char *queues, text[8] = "";

	SHOW(ring);
	if (ring < 0)
		return;
	queues = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	requests = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
	EXPECT(queues != MAP_FAILED && requests != MAP_FAILED && !pipe(ends));
	*requests = (struct io_uring_sqe){
		.opcode = IORING_OP_READ, .fd = ends[0], .addr = (uintptr_t)text, .len = 7
	};
	*(volatile uint32_t *)(queues + layout.sq_off.tail) = 1;
	EXPECT(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0) == 1);

	catch_signal(SIGUSR1, nothing, 0);
	change_mask(SIG_BLOCK, SIGUSR1);
	raise(SIGUSR1);
	EXPECT(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, &others, 8) < 0);
	EXPECT(errno == EINTR && !sigpending(&others) && !bits_of(&others));
	SHOW(blocked_now());

	EXPECT(write(ends[1], "ring", 4) == 4);
	EXPECT(!syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0));
	EXPECT(((struct io_uring_cqe *)(queues + layout.cq_off.cqes))->res == 4);
	EXPECT(!strcmp(text, "ring"));
}
#endif
