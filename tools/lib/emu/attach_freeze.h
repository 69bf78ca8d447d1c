/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Holding all threads of a process with ptrace. A thread of ours does that, and lets go by ending,
 * just as if the recorder had been killed. So each change to a tracee must leave it in a state from
 * which it goes on well by itself.
 */
#ifndef DSTRACE_EMU_ATTACH_FREEZE_H
#define DSTRACE_EMU_ATTACH_FREEZE_H

#include <errno.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "emu/attach_door.h"

/* The same as SOURCE_NO_PTRACE. */
#define FREEZE_DENIED (-ECHILD)

/* As PTRACE_GETREGS gives them to a 64-bit tracer. */
struct registers {
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, call;
	uint64_t rip, cs, rflags, rsp, ss, fs_base, gs_base, ds, es, fs, gs;
};

#define NO_CALL	     UINT64_MAX
#define CODE_64_BITS 0x33

enum standing {
	TRACEE_HALTING,
	TRACEE_HELD, /* where the kernel delivers signals, and restarts calls */
	TRACEE_FREE,
	TRACEE_STEPPING,
	TRACEE_AT_CALL, /* at the start or the end of a system call */
	TRACEE_GONE,
};

struct tracee {
	pid_t tid;
	enum standing standing;
	struct registers regs; /* at its last stop */
	bool was_held;
	enum cut first_cut; /* when it was first held */
};

struct freeze {
	pid_t pid;
	ARRAY(struct tracee) threads;
	int memory;
	_Atomic bool is_seizing;
};

#define for_each_tracee(each, freeze)                    \
	for (struct tracee *each = (freeze)->threads.at; \
	     each < (freeze)->threads.at + (freeze)->threads.count; each++)

typedef int frozen_work(struct freeze *freeze, void *context);

/* Calls @work with all threads held, and returns its result; -EAGAIN if a thread does not stop. */
int freeze_once(pid_t pid, frozen_work *work, void *context);

/*
 * The same, but after -EAGAIN it lets the process run
 * and tries again, for some seconds. All that follows is for @work, and gives 0 or a negative
 * errno.
 */
int freeze_process(pid_t pid, frozen_work *work, void *context);

/* Holds the threads that are new, and forgets those that have gone. */
int freeze_all(struct freeze *freeze);

/* Each lets a thread that has stopped go on: to its next system call, or only to be held. */
void tracee_step(struct tracee *thread);
void tracee_halt(struct tracee *thread);

/* Lets all run until @word is @value or some seconds have passed, and holds them again. */
int freeze_run_until(struct freeze *freeze, const pid_t *word, pid_t value);

/* Until some thread has stopped or gone. */
int freeze_wait(struct freeze *freeze, struct tracee **changed);
/* Until @thread has stopped; the others are held. */
int freeze_wait_for(struct freeze *freeze, struct tracee *thread);

long tracee_request(const struct tracee *thread, long request, uint64_t address, const void *data);
int tracee_set_registers(struct tracee *thread, const struct registers *regs);
int tracee_get_mask(const struct tracee *thread, uint64_t *mask);
int tracee_set_mask(const struct tracee *thread, uint64_t mask);
enum cut registers_cut(const struct registers *regs);

/* @memory is a descriptor of /proc/TID/mem. */
int memory_read(int memory, uint64_t address, void *to, size_t size);
int memory_write(int memory, uint64_t address, const void *from, size_t size);

#endif
