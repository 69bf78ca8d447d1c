/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Where a process has had code. perf reports no munmap(), so a region stays until it is covered. */
#ifndef DSTRACE_FOLLOWER_PROCESS_H
#define DSTRACE_FOLLOWER_PROCESS_H

#include <dstrace/writer.h>

#include "follower/watched.h"

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t base; /* where offset 0 of its file would be */
	dev_t device;
	uint64_t inode;
	bool fileless;
	bool writable;
};

struct process {
	pid_t pid;
	unsigned int users;
	ARRAY(struct region) regions;
	struct table checksums; /* of saved pages, by address */
	struct watched watched;
	uint64_t round; /* of the last visit to each process */
	bool has_guest; /* it has mapped a virtual CPU of KVM */
};

/* These return NULL or false if there is no memory. @parent may be NULL. */
struct process *process_new(pid_t pid, const struct process *parent);
bool process_add(struct process *process, const struct dstrace_writer_mapping *mapping);

/* @process may be NULL. */
void process_put(struct process *process);
void process_empty(struct process *process);

bool process_had_code_at(const struct process *process, uint64_t address);

/*
 * Whether @mapping makes an address mean something else. Between two mappings with no file, only
 * the code can differ; @code_matters says if that counts, and then a writable one always does.
 */
bool process_is_remapped(const struct process *process,
			 const struct dstrace_writer_mapping *mapping, bool code_matters);

#endif
