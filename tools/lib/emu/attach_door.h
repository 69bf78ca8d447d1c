/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What a recorder and the translator tell each other when the first attaches or detaches. */
#ifndef DSTRACE_EMU_ATTACH_DOOR_H
#define DSTRACE_EMU_ATTACH_DOOR_H

#include <stdint.h>

/*
 * How a system call that was cut short goes on, by the kernel's own codes. It is made again, unless
 * a signal handler runs first: then all but CUT_ALWAYS may fail with EINTR.
 */
enum cut {
	CUT_NONE = 0,
	CUT_IF_RESTARTING = -512, /* it outlasts a handler with SA_RESTART */
	CUT_ALWAYS = -513,
	CUT_IF_UNHANDLED = -514,
	CUT_WITH_DEADLINE =
		-516, /* the kernel keeps that for restart_syscall(), until a sigreturn */
};

/* Of SYSCALL, and of INT 0x80. */
#define CALL_LENGTH 2

/* All that a thread needs to go on natively. take_way_out() knows the layout. */
struct way_out {
	uint64_t r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx;
	uint64_t rip, cs, rflags, rsp, ss;
	uint64_t mask;
	uint32_t taken; /* the thread needs our memory no more */
	enum cut cut;	/* of the call at @rip */
};

/* A thread that the recorder has sent into the image. Its stack is just below. */
struct visitor {
	struct way_out way;
	uint64_t rseq;
	uint32_t rseq_signature;
	uint32_t tracer;
	uint32_t number; /* from 0 */
} __attribute__((aligned(16)));

/* The first visitor is in the image. The others follow that, each at the end of so many bytes. */
#define VISITOR_ROOM (8 << 10)

/*
 * The first visitor reports by a call of gettid() with this and a value, where the recorder stops
 * it. If the recorder has died, it just goes on.
 */
enum report {
	REPORT_SOCKET = 0x64737401, /* send the pool's descriptor to this one */
	REPORT_DONE,		    /* with an enum failure */
};

enum failure {
	FAILURE_NONE,
	FAILURE_NO_POOL,
	FAILURE_NO_MEMORY,
	FAILURE_NO_PROC,
	FAILURE_IN_USE,
};

/* It changes with these structs, since a recorder also clears away what earlier ones have left. */
#define DOOR_MAGIC 0x31726f6f64747364ULL

/* The translator's variable emu_door. */
struct door {
	uint64_t magic;
	uint64_t facts;	  /* the address of its struct image_facts */
	uint64_t awaited; /* that of a 32-bit count of the threads that have yet to settle */
	uint64_t first;	  /* that of the first struct visitor */

	/* With RBX at a struct visitor, this calls the function in R12: one of the next three. */
	uint64_t entry;
	uint64_t prepare;
	uint64_t arrive;
	uint64_t sweep;
	/* A thread that is here has RSI at the mask of its struct way_out. */
	uint64_t way_out_return;

	/* The recorder sets the rest. */
	uint64_t vdso;
	uint32_t count; /* of all visitors */
	uint8_t has_fsgsbase;
	uint8_t writes_to_proc; /* it has its comm or its mem open */
	uint8_t may_use_socket;
	uint8_t committed; /* all have been sent. Until then, one that gets to run turns back. */
};

#endif
