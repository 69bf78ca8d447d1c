// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "emu/attach_borrow.h"

#define GET_RSEQ_CONFIGURATION 0x420f /* since Linux 5.13 */
#define RSEQ_SECTION_OFFSET    8
#define RESTART_SYSCALL_32     0
#define INT_80		       0x80cd

enum register_number {
	RAX,
	RCX,
	RDX,
	RSI = 6,
	RDI,
	R8,
	R9,
	R10,
	R11
};

#define COPY_REGISTERS(to, from)                                                        \
	((to)->r8 = (from)->r8, (to)->r9 = (from)->r9, (to)->r10 = (from)->r10,         \
	 (to)->r11 = (from)->r11, (to)->r12 = (from)->r12, (to)->r13 = (from)->r13,     \
	 (to)->r14 = (from)->r14, (to)->r15 = (from)->r15, (to)->rdi = (from)->rdi,     \
	 (to)->rsi = (from)->rsi, (to)->rbp = (from)->rbp, (to)->rbx = (from)->rbx,     \
	 (to)->rdx = (from)->rdx, (to)->rax = (from)->rax, (to)->rcx = (from)->rcx,     \
	 (to)->rip = (from)->rip, (to)->cs = (from)->cs, (to)->rflags = (from)->rflags, \
	 (to)->rsp = (from)->rsp, (to)->ss = (from)->ss)

void registers_from_way(struct registers *regs, const struct way_out *way)
{
	COPY_REGISTERS(regs, way);
}

/* The kernel would do this when the thread goes on, but not once it has been elsewhere. */
static void abort_sequence(struct loan *loan)
{
	struct {
		uint64_t address;
		uint32_t size, signature, flags, padding;
	} rseq = {};
	struct {
		uint64_t version_and_flags, start, length, abort;
	} section;
	int memory = loan->freeze->memory;
	uint64_t address;

	tracee_request(loan->thread, GET_RSEQ_CONFIGURATION, sizeof(rseq), &rseq);
	loan->visitor.rseq = rseq.address;
	loan->visitor.rseq_signature = rseq.signature;
	if (rseq.address &&
	    !memory_read(memory, rseq.address + RSEQ_SECTION_OFFSET, &address, sizeof(address)) &&
	    address && !memory_read(memory, address, &section, sizeof(section)) &&
	    loan->regs.rip - section.start < section.length)
		loan->regs.rip = section.abort;
}

/* Likewise. */
static void rewind_call(struct loan *loan)
{
	struct way_out *way = &loan->visitor.way;
	uint16_t instruction = 0;

	way->cut = registers_cut(&loan->regs);
	if (!way->cut)
		return;
	way->rip -= CALL_LENGTH;
	way->rax = loan->regs.call;
	if (way->cut != CUT_WITH_DEADLINE)
		return;
	memory_read(loan->freeze->memory, way->rip, &instruction, sizeof(instruction));
	way->rax = instruction == INT_80 ? RESTART_SYSCALL_32 : SYS_restart_syscall;
}

int loan_begin(struct loan *loan, struct freeze *freeze, struct tracee *thread)
{
	*loan = (struct loan){ .freeze = freeze, .thread = thread, .regs = thread->regs };
	abort_sequence(loan);
	COPY_REGISTERS(&loan->visitor.way, &loan->regs);
	rewind_call(loan);
	/* In a call such as sigsuspend(), this is the mask that it will return to. */
	return tracee_get_mask(thread, &loan->visitor.way.mask);
}

/* The registers come first, since only the code that they lead to gives the mask back. */
static int divert(struct loan *loan, struct registers regs)
{
	regs.call = NO_CALL;
	return tracee_set_registers(loan->thread, &regs)
		       ?: tracee_set_mask(loan->thread, UINT64_MAX);
}

/* Some kernels let only ptrace write to code. */
static int poke_words(const struct loan *loan, uint64_t address, const uint64_t words[STUB_WORDS])
{
	int result = 0;

	for (size_t i = 0; i < STUB_WORDS && !result; i++)
		result = tracee_request(loan->thread, PTRACE_POKEDATA, address + i * sizeof(*words),
					(void *)(uintptr_t)words[i]);
	return result;
}

static int remove_stub(struct loan *loan)
{
	uint64_t address = loan->stub;

	loan->stub = 0;
	return address ? poke_words(loan, address, loan->under_stub) : 0;
}

static int hold(struct loan *loan)
{
	if (loan->thread->standing == TRACEE_HELD)
		return 0;
	tracee_halt(loan->thread);
	return freeze_wait_for(loan->freeze, loan->thread);
}

int loan_end(struct loan *loan)
{
	return hold(loan) ?: tracee_set_mask(loan->thread, loan->visitor.way.mask) ?:
			     tracee_set_registers(loan->thread, &loan->regs) ?: remove_stub(loan);
}

static int step(struct loan *loan)
{
	tracee_step(loan->thread);
	return freeze_wait_for(loan->freeze, loan->thread);
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
	return mempcpy(at, bytes, size);
}

static uint8_t *put_load(uint8_t *at, enum register_number number, uint64_t value)
{
	*at++ = 0x48 | number >> 3; /* movabs */
	*at++ = 0xb8 | (number & 7);
	return put(at, &value, sizeof(value));
}

/* It uses no stack, which may be a small one, and leaves the flags alone. The mask comes first. */
static void write_stub(uint64_t stub[STUB_WORDS], const struct way_out *way, bool unmaps)
{
	static const char call[] = "\x0f\x05";
	static const char find_mask[] = "\x48\x8d\x35"; /* lea stub(%rip), %rsi */
	static const char unmap[] = "\x48\x89\xc7"	/* mov %rax, %rdi */
				    "\xb8\x0b\0\0\0"	/* mov $munmap, %eax */
				    "\x0f\x05";
	static const char unblock[] = "\xb8\x0e\0\0\0"	   /* mov $rt_sigprocmask, %eax */
				      "\xbf\x02\0\0\0"	   /* mov $SIG_SETMASK, %edi */
				      "\xba\0\0\0\0"	   /* mov $0, %edx */
				      "\x41\xba\x08\0\0\0" /* mov $8, %r10d */
				      "\x0f\x05";
	static const char jump[] = "\xff\x25\0\0\0\0"; /* to the address that follows */
	uint8_t *at = put((uint8_t *)stub, &way->mask, sizeof(way->mask));
	int32_t distance;

	at = put(at, call, sizeof(call) - 1);
	at = put(at, unmap, unmaps ? sizeof(unmap) - 1 : 0);
	at = put(at, find_mask, sizeof(find_mask) - 1);
	distance = (uint8_t *)stub - (at + sizeof(distance));
	at = put(put(at, &distance, sizeof(distance)), unblock, sizeof(unblock) - 1);
	at = put_load(put_load(put_load(at, RAX, way->rax), RCX, way->rcx), RDX, way->rdx);
	at = put_load(put_load(put_load(at, RSI, way->rsi), RDI, way->rdi), R8, way->r8);
	at = put_load(put_load(put_load(at, R9, way->r9), R10, way->r10), R11, way->r11);
	put(put(at, jump, sizeof(jump) - 1), &way->rip, sizeof(way->rip));
}

/* The thread stops at the end of the call. munmap() ignores the last four arguments. */
static int call_from_stub(struct loan *loan, const struct survey *survey, long number,
			  uint64_t address, uint64_t size)
{
	uint64_t stub[STUB_WORDS] = {}, place = survey->vdso.end - sizeof(stub);
	struct registers regs = loan->regs;
	int result;

	/* A recorder that was killed has left it there. */
	for_each_tracee(thread, loan->freeze) {
		if (thread->regs.rip - place < sizeof(stub))
			return -EAGAIN;
	}
	write_stub(stub, &loan->visitor.way, number != SYS_munmap);
	loan->stub = place;
	regs.rip = place + sizeof(uint64_t);
	regs.rax = number;
	regs.rdi = address;
	regs.rsi = size;
	regs.rdx = PROT_READ | PROT_WRITE | PROT_EXEC;
	regs.r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
	regs.r8 = UINT64_MAX;
	regs.r9 = 0;
	result = memory_read(loan->freeze->memory, place, loan->under_stub, sizeof(stub));
	result = result ?: poke_words(loan, place, stub);
	result = result ?: divert(loan, regs);
	for (int stops = 0; stops < 2 && !result; stops++)
		result = step(loan);
	return result;
}

int loan_map(struct loan *loan, const struct survey *survey, uint64_t address, uint64_t size,
	     int64_t *mapped)
{
	int result = call_from_stub(loan, survey, SYS_mmap, address, size);

	*mapped = loan->thread->regs.rax;
	return result;
}

int loan_unmap(struct loan *loan, const struct survey *survey, uint64_t address, uint64_t size)
{
	return loan_end(loan) ?: call_from_stub(loan, survey, SYS_munmap, address, size) ?: loan_end(loan);
}

int loan_send(struct loan *loan, const struct door *door, uint64_t function, uint64_t address)
{
	struct registers regs = loan->regs;

	regs.rip = door->entry;
	regs.r12 = function;
	regs.rbx = address;
	return memory_write(loan->freeze->memory, address, &loan->visitor,
			    sizeof(loan->visitor))
		       ?: divert(loan, regs) ?: remove_stub(loan);
}

int loan_await_report(struct loan *loan, enum report *report, uint64_t *value)
{
	const struct registers *regs = &loan->thread->regs;
	int result;

	do {
		result = step(loan);
	} while (!result && (regs->call != SYS_gettid || (int64_t)regs->rax == -ENOSYS ||
			     (regs->rdi != REPORT_SOCKET && regs->rdi != REPORT_DONE)));
	*report = regs->rdi;
	*value = regs->rsi;
	return result;
}
