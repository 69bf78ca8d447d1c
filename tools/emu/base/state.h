/* SPDX-License-Identifier: GPL-2.0 */
/* What the translator knows of the address space, of each process in it, and of each thread. */
#ifndef DSTRACE_EMU_BASE_STATE_H
#define DSTRACE_EMU_BASE_STATE_H

#include <signal.h>

#include "base/lock.h"
#include "base/x86.h"
#include "emu/attach_door.h"
#include "emu/exec_limits.h"
#include "emu/tracer.h"

/* In the order of a signal frame's. */
struct regs {
	uint64_t r8, r9, r10, r11, r12, r13, r14, r15;
	uint64_t rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip, rflags;
};

/* The kernel's struct sigaction. */
struct action {
	uint64_t handler;
	uint64_t flags;
	uint64_t restorer;
	uint64_t mask;
};

/* The kernel's struct ucontext. */
struct context {
	uint64_t flags;
	uint64_t link;
	stack_t stack;
	struct regs regs;
	uint16_t cs, gs, fs, ss;
	uint64_t error, trap, old_mask, cr2;
	uint64_t fpstate;
	uint64_t reserved[8];
	uint64_t mask;
};

/* With AMX, which is the largest so far, it has 11,012 bytes. */
#define FPSTATE_ROOM (16 << 10)

/* A signal that has arrived, and waits for the program's state to be whole. */
struct held_signal {
	siginfo_t info;
	bool forced; /* the program's own instruction has raised it */
	bool has_stale_vectors;
	struct context context;
	char fpstate[FPSTATE_ROOM] __attribute__((aligned(64)));
};

/* Threads that share their signal handlers. After a vfork, two processes share the address space.
 */
struct process {
	struct action actions[64]; /* the program's; signal 1 is first */
	uint64_t caught;	   /* the kernel has our handler for these */
	uint32_t leaving;	   /* a futex: an enum leaving */
	enum tracer_outcome outcome;
	enum pool_miss miss;
	uint32_t users;
	int parting_signal; /* it is about to die of that; or 0 */
	struct own_limits limits;
};

struct thread {
	/* base/switch.S knows where these are. */
	struct regs regs; /* the program's */
	uint64_t own_stack;
	uint32_t holding; /* the number of the signal in @held, or 0 */
	uint32_t inside;  /* it may run, or is running, code of the cache */

	struct emu_slots *slots;
	struct emu_tracer *tracer; /* a thread that has none runs natively */
	struct process *process;
	struct thread *next;
	pid_t pid; /* as the program knows them */
	pid_t tid;
	pid_t traced_tid; /* that of @tracer, which goes to another task once this one has died */
	bool in_kernel;	  /* as far as the journal tells */
	bool in_exec;
	char *low; /* a page that the program's system calls can reach, for their arguments */

	uint64_t blocked;      /* the signals of ALWAYS_CAUGHT that the program has blocked */
	stack_t alternate;     /* the program's stack for signals */
	uint64_t waiting_mask; /* of the system call that has just been interrupted */
	bool has_waiting_mask;
	bool probing; /* it has been sent to an address that holds no code, to fault there */
	bool in_decoder;
	uint32_t parked;
	bool in_vfork;		       /* its parent frees it */
	bool strict;		       /* see calls/seccomp.h */
	enum cut cut;		       /* see signals/cut.h */
	uint32_t cut_call;	       /* the call that restart_syscall stands for; or 0 */
	const struct way_out *way_out; /* if it has left by one */
	uint64_t rseq;
	uint32_t rseq_signature;
	uint64_t unknown_sequence; /* a descriptor to look at, or 0 */
	uint64_t stack_top;	   /* its first stack pointer; 0 if that is not known */
	uint64_t faults;	   /* that have gone to its handlers */
	bool was_interrupted;	   /* its latest call, by a signal */
	unsigned int handled_looks;
	uint32_t parting; /* an enum parting */

	uint64_t vectors[32] __attribute__((aligned(16))); /* XMM0 to XMM15, while Zydis runs */
	struct held_signal held;
};

struct space {
	bool wide; /* the program is a 64-bit one */
	bool has_fsgsbase;
	struct pool *pool;
	uint64_t image; /* the translator's own code and data */
	uint64_t image_size;
	struct own_limits first_limits; /* for the first process */
	bool limited;			/* some process keeps its own limits */
	bool filtered;			/* some thread has added a seccomp filter */
	bool may_block_faults;		/* a SIGSEGV or SIGBUS was sent, and may be pending */
	bool keeps_exe;			/* see calls/proc_exe.h */
	bool locks_future;		/* mlockall() has had MCL_FUTURE */
	bool writes_to_proc;		/* some thread has opened its comm or its mem to write */
	uint32_t writable_files; /* the pool's count, as far as the regions have followed it */

	bool attached;	  /* the program ran before we came */
	uint32_t awaited; /* a futex: how many of its threads have yet to settle */

	struct lock lock; /* for the rest, for the processes, and for all of cache/ */
	struct thread *threads;
};

extern struct space space __attribute__((visibility("hidden")));

/* Cuts an address or a register down to the program's width. */
static inline uint64_t guest_word(uint64_t value)
{
	return space.wide ? value : (uint32_t)value;
}

/* The rest of our memory goes above the image, at these distances, if there is room. */
#define ZONES_DISTANCE	 (1ULL << 30)
#define THREADS_DISTANCE (4ULL << 30)
#define POOL_DISTANCE	 (16ULL << 30)

#endif
