// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/procfs.h"
#include "emu/attach_filter.h"

/* The worst that a filter may do to a call. */
enum harm {
	HARM_NONE,
	HARM_FAILS,
	HARM_KILLS
};

#define NEEDED(name)                                         \
	{                                                    \
#name, SYS_##name, HARM_NONE, FILTER_FORBIDS \
	}
#define OPTIONAL(name)                                        \
	{                                                     \
#name, SYS_##name, HARM_FAILS, FILTER_FORBIDS \
	}
#define SOCKET(name)                                                   \
	{                                                              \
#name, SYS_##name, HARM_FAILS, FILTER_ALLOWS_NO_SOCKET \
	}

/* The translator's calls. It makes a few more, but only along with the program's own of that kind.
 */
static const struct own_call {
	const char *name;
	uint32_t number;
	enum harm bearable;
	enum filter_verdict otherwise;
} own_calls[] = {
	NEEDED(close),
	NEEDED(futex),
	NEEDED(getpid),
	NEEDED(gettid),
	NEEDED(mmap),
	NEEDED(mprotect),
	NEEDED(munmap),
	NEEDED(openat),
	NEEDED(ppoll),
	NEEDED(pread64),
	NEEDED(read),
	NEEDED(restart_syscall),
	NEEDED(rt_sigaction),
	NEEDED(rt_sigprocmask),
	NEEDED(rt_sigreturn),
	NEEDED(rt_tgsigqueueinfo),
	NEEDED(sigaltstack),
	NEEDED(arch_prctl),
	NEEDED(clock_gettime),
	NEEDED(getpgid),
	OPTIONAL(fcntl),
	OPTIONAL(fstat),
	OPTIONAL(getppid),
	OPTIONAL(madvise),
	OPTIONAL(pidfd_open),
	OPTIONAL(futex_waitv),
	OPTIONAL(prctl),
	OPTIONAL(prlimit64),
	OPTIONAL(readlinkat),
	OPTIONAL(sched_yield),
	OPTIONAL(statx),
	OPTIONAL(rt_sigqueueinfo),
	OPTIONAL(rt_sigtimedwait),
	OPTIONAL(process_vm_readv),
	OPTIONAL(tgkill),
	SOCKET(socketpair),
	SOCKET(recvmsg),
#ifdef SYS_newfstatat
	OPTIONAL(newfstatat),
#endif
};

/* What the accumulator holds on all ways to an instruction. */
struct value {
	enum {
		UNREACHED,
		KNOWN,
		UNKNOWN
	} kind;
	uint32_t bits;
};

struct filter {
	struct sock_filter code[BPF_MAXINSNS];
	struct value before[BPF_MAXINSNS];
	size_t count;
};

static void reach(struct filter *filter, size_t at, struct value value)
{
	struct value *old = &filter->before[MIN(at, filter->count - 1)];

	if (old->kind != UNREACHED && (old->kind != value.kind || old->bits != value.bits))
		value.kind = UNKNOWN;
	*old = value;
}

static bool compare(const struct sock_filter *jump, uint32_t bits)
{
	switch (BPF_OP(jump->code)) {
	case BPF_JEQ:
		return bits == jump->k;
	case BPF_JGT:
		return bits > jump->k;
	case BPF_JGE:
		return bits >= jump->k;
	default:
		return bits & jump->k;
	}
}

static void follow_jump(struct filter *filter, size_t at)
{
	const struct sock_filter *jump = &filter->code[at];
	struct value value = filter->before[at];
	bool is_sure = value.kind == KNOWN && BPF_SRC(jump->code) == BPF_K;

	if (BPF_OP(jump->code) == BPF_JA) {
		reach(filter, at + 1 + jump->k, value);
		return;
	}
	if (!is_sure || compare(jump, value.bits))
		reach(filter, at + 1 + jump->jt, value);
	if (!is_sure || !compare(jump, value.bits))
		reach(filter, at + 1 + jump->jf, value);
}

static struct value compute(const struct sock_filter *step, uint32_t number)
{
	if (step->code == (BPF_LD | BPF_W | BPF_ABS)) {
		if (step->k == offsetof(struct seccomp_data, nr))
			return (struct value){ KNOWN, number };
		if (step->k == offsetof(struct seccomp_data, arch))
			return (struct value){ KNOWN, AUDIT_ARCH_X86_64 };
	}
	return (struct value){ UNKNOWN, 0 };
}

static enum harm harm_of(const struct sock_filter *end)
{
	uint32_t action = BPF_RVAL(end->code) == BPF_K ? end->k & SECCOMP_RET_ACTION_FULL
						       : SECCOMP_RET_KILL_PROCESS;

	if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG)
		return HARM_NONE;
	return action == SECCOMP_RET_ERRNO ? HARM_FAILS : HARM_KILLS;
}

/* With any arguments. All jumps lead forwards, so one pass finds each way. */
static enum harm worst_harm(struct filter *filter, uint32_t number)
{
	enum harm worst = HARM_NONE;

	memset(filter->before, 0, filter->count * sizeof(*filter->before));
	filter->before[0].kind = UNKNOWN;
	for (size_t at = 0; at < filter->count; at++) {
		const struct sock_filter *step = &filter->code[at];

		if (filter->before[at].kind == UNREACHED)
			continue;
		if (BPF_CLASS(step->code) == BPF_RET)
			worst = MAX(worst, harm_of(step));
		else if (BPF_CLASS(step->code) == BPF_JMP)
			follow_jump(filter, at);
		else
			reach(filter, at + 1, compute(step, number));
	}
	return worst;
}

static enum filter_verdict judge(struct filter *filter, const char **call)
{
	enum filter_verdict verdict = FILTER_ALLOWS;

	for (size_t i = 0; i < ARRAY_SIZE(own_calls) && verdict != FILTER_FORBIDS; i++) {
		if (worst_harm(filter, own_calls[i].number) > own_calls[i].bearable) {
			verdict = own_calls[i].otherwise;
			*call = own_calls[i].name;
		}
	}
	return verdict;
}

/* Nobody who has a filter may read one. In a container, all inherit those that we have. */
static bool has_our_filters(pid_t tid)
{
	int64_t count = read_status_number(tid, "Seccomp_filters:");

	return count > 0 && count == read_status_number(gettid(), "Seccomp_filters:");
}

enum filter_verdict filter_examine(const struct tracee *thread, const char **call)
{
	int64_t mode = read_status_number(thread->tid, "Seccomp:");
	enum filter_verdict verdict = FILTER_ALLOWS;
	struct filter *filter;

	*call = "mmap";
	if (mode != SECCOMP_MODE_FILTER)
		return mode == SECCOMP_MODE_STRICT ? FILTER_FORBIDS : FILTER_ALLOWS;
	filter = calloc(1, sizeof(*filter));
	if (!filter)
		return FILTER_UNREADABLE;
	for (uint64_t index = 0; verdict < FILTER_FORBIDS; index++) {
		long count = tracee_request(thread, PTRACE_SECCOMP_GET_FILTER, index, filter->code);
		enum filter_verdict own;

		if (count <= 0) {
			if (count != -ENOENT && !has_our_filters(thread->tid))
				verdict = FILTER_UNREADABLE;
			break;
		}
		filter->count = count;
		own = judge(filter, call);
		verdict = MAX(verdict, own);
	}
	free(filter);
	return verdict;
}
