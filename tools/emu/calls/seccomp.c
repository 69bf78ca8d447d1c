// SPDX-License-Identifier: GPL-2.0
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/guest.h"
#include "base/switch.h"
#include "base/zone.h"
#include "calls/seccomp.h"
#include "signals/leave.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define FIELD(name)  offsetof(struct seccomp_data, name)
#define ADDRESS_LOW  FIELD(instruction_pointer)
#define ADDRESS_HIGH (ADDRESS_LOW + sizeof(uint32_t))

#define LOAD		      (BPF_LD | BPF_W | BPF_ABS)
#define IF_EQUAL(value, a, b) ((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, value, a, b))
#define DO(code, value)	      ((struct sock_filter)BPF_STMT(code, value))

#define PREAMBLE_ROOM 128
#define FILTER_ROOM   page_up((PREAMBLE_ROOM + BPF_MAXINSNS + 2) * sizeof(struct sock_filter))

enum {
	EXIT_32 = 1,
	READ_32 = 3,
	WRITE_32 = 4,
	SIGRETURN_32 = 119
};
enum {
	RT_SIGACTION_32 = 174,
	MMAP2_32 = 192,
	SET_THREAD_AREA_32 = 243
};

/* All that the translator calls for itself. It never executes a program past the filters. */
static const uint32_t own_calls[] = {
	SYS_arch_prctl,
	SYS_brk,
	SYS_clock_gettime,
	SYS_close,
	SYS_exit_group,
	SYS_faccessat,
	SYS_faccessat2,
	SYS_fcntl,
	SYS_fgetxattr,
	SYS_fstat,
	SYS_fstatfs,
	SYS_futex,
	SYS_futex_waitv,
	SYS_getegid,
	SYS_geteuid,
	SYS_getpgid,
	SYS_getpid,
	SYS_getppid,
	SYS_gettid,
	SYS_lseek,
	SYS_madvise,
	SYS_memfd_create,
	SYS_mincore,
	SYS_mlock2,
	SYS_mmap,
	SYS_mprotect,
	SYS_mremap,
	SYS_munlock,
	SYS_munlockall,
	SYS_munmap,
	SYS_newfstatat,
	SYS_openat,
	SYS_personality,
	SYS_pidfd_open,
	SYS_pipe2,
	SYS_ppoll,
	SYS_prctl,
	SYS_pread64,
	SYS_prlimit64,
	SYS_process_vm_readv,
	SYS_read,
	SYS_readlinkat,
	SYS_restart_syscall,
	SYS_rt_sigaction,
	SYS_rt_sigprocmask,
	SYS_rt_sigqueueinfo,
	SYS_rt_sigreturn,
	SYS_rt_sigtimedwait,
	SYS_rt_tgsigqueueinfo,
	SYS_sched_yield,
	SYS_sigaltstack,
	SYS_statx,
	SYS_tgkill,
	SYS_uname,
	SYS_write,
};

/* Other numbers never look at the address, so the kernel can still remember the verdict on them. */
static struct sock_filter *allow(struct sock_filter *at, uint32_t architecture,
				 const uint32_t *numbers, size_t count, const char *address)
{
	const size_t rest = 8;

	*at++ = DO(LOAD, FIELD(arch));
	*at++ = IF_EQUAL(architecture, 0, count + rest - 2);
	*at++ = DO(LOAD, FIELD(nr));
	for (size_t left = count; left--;)
		*at++ = IF_EQUAL(*numbers++, left, left ? 0 : rest - 3);
	*at++ = DO(LOAD, ADDRESS_LOW);
	*at++ = IF_EQUAL((uintptr_t)address, 0, 3);
	*at++ = DO(LOAD, ADDRESS_HIGH);
	*at++ = IF_EQUAL((uintptr_t)address >> 32, 0, 1);
	*at++ = DO(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	return at;
}

static struct sock_filter *write_preamble(struct sock_filter *at)
{
	static const uint32_t own_calls_32[] = { RT_SIGACTION_32, MMAP2_32, SET_THREAD_AREA_32 };
	static const uint32_t sigreturn = SYS_rt_sigreturn;

	_Static_assert(COUNT(own_calls) + COUNT(own_calls_32) + 26 <= PREAMBLE_ROOM, "");
	at = allow(at, AUDIT_ARCH_X86_64, own_calls, COUNT(own_calls), sys_call_return);
	at = allow(at, AUDIT_ARCH_I386, own_calls_32, COUNT(own_calls_32), sys_call_32_return);
	/* We end a 32-bit handler with a 64-bit call, which its filter does not expect. */
	if (!space.wide)
		at = allow(at, AUDIT_ARCH_X86_64, &sigreturn, 1, load_context_abort);
	*at++ = DO(BPF_LD | BPF_IMM, 0);
	return at;
}

/* It would find the translator's there. */
static bool looks_at_address(const struct sock_filter *at, const struct sock_filter *end)
{
	while (at < end && !(at->code == LOAD && (at->k == ADDRESS_LOW || at->k == ADDRESS_HIGH)))
		at++;
	return at < end;
}

/* The third argument is a struct sock_fprog: a length and an address, each in a word. */
static long add_filter(struct call *call)
{
	size_t word = call->compat ? sizeof(uint32_t) : sizeof(uint64_t);
	struct sock_filter *first, *own;
	uint64_t address = 0;
	uint16_t length;
	char *memory;
	long result;

	if (!guest_read(&length, call->args[2], sizeof(length)) ||
	    !guest_read(&address, call->args[2] + word, word) || !length || length > BPF_MAXINSNS ||
	    !address)
		return call_kernel(call);
	memory = map_own(0, FILTER_ROOM, PROT_READ | PROT_WRITE, call->compat ? MAP_32BIT : 0);
	if (!memory)
		leave(call->thread, MISS_NO_MEMORY);
	first = (struct sock_filter *)(memory + 2 * word);
	own = write_preamble(first);
	if (guest_read(own, address, length * sizeof(*own))) {
		if (own + length - first > BPF_MAXINSNS || looks_at_address(own, own + length)) {
			sys(munmap, memory, FILTER_ROOM);
			leave(call->thread, MISS_SYSTEM_CALL);
		}
		*(uint16_t *)memory = own + length - first;
		__builtin_memcpy(memory + word, &first, word);
		call->args[2] = (uint64_t)memory;
	}
	shared_store(&space.filtered, true);
	result = call_kernel(call);
	sys(munmap, memory, FILTER_ROOM);
	return result;
}

/* With a filter in force the kernel refuses. */
static long become_strict(struct call *call)
{
	if (sys(prctl, PR_GET_SECCOMP))
		return call_kernel(call);
	call->thread->strict = true;
	return 0;
}

long call_seccomp(struct call *call)
{
	uint32_t operation = call->args[0];

	if (operation == SECCOMP_SET_MODE_STRICT && !(uint32_t)call->args[1] && !call->args[2])
		return become_strict(call);
	return operation == SECCOMP_SET_MODE_FILTER ? add_filter(call) : call_kernel(call);
}

long call_set_seccomp(struct call *call)
{
	if (call->args[1] == SECCOMP_MODE_STRICT)
		return become_strict(call);
	return call->args[1] == SECCOMP_MODE_FILTER ? add_filter(call) : call_kernel(call);
}

static bool strict_allows(const struct call *call)
{
	long number = call->number;

	if (call->compat)
		return number == READ_32 || number == WRITE_32 || number == EXIT_32 ||
		       number == SIGRETURN_32;
	return number == SYS_read || number == SYS_write || number == SYS_exit ||
	       number == SYS_rt_sigreturn;
}

void strict_check(const struct call *call)
{
	if (strict_allows(call))
		return;
	sys(prctl, PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	sys(getpid);
}
