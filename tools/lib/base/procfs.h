/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What /proc says of a task. */
#ifndef DSTRACE_BASE_PROCFS_H
#define DSTRACE_BASE_PROCFS_H

#include <dstrace/writer.h>

#include "base/array.h"
#include "base/log.h"

#define THREAD_NAME_SIZE 64

/* That is read through /proc. JITs reserve much, and fill it from the start. */
#define MOST_CODE_OF_A_MAPPING (256 << 20)

typedef ARRAY(pid_t) id_list;

int list_processes(id_list *pids);
int list_threads(pid_t pid, id_list *tids);

/* @label begins a line of /proc/TID/status, as "Tgid:" does. */
int64_t read_status_number(pid_t tid, const char *label);
bool status_has_signal(pid_t tid, const char *label, int signal);

/* False if there is no such thread. */
bool read_thread_name(pid_t tid, char name[THREAD_NAME_SIZE]);
bool thread_is_dead(pid_t tid);
bool thread_is_stopped(pid_t tid);
/* Such a thread of io_uring runs no user code. */
bool thread_is_io_worker(pid_t tid);

/* Each of the following calls @visit until that returns non-zero, and returns that. */
typedef int mapping_visitor(const struct dstrace_writer_mapping *mapping, void *context);
typedef int page_visitor(uint64_t address, const char page[CODE_PAGE_SIZE], void *context);

int visit_maps(pid_t tid, bool data_too, mapping_visitor *visit, void *context);
/* The executable ones alone. */
int visit_mappings(pid_t tid, mapping_visitor *visit, void *context);
/* It leaves out pages that are blank or unreadable. */
int visit_pages(pid_t tid, const struct dstrace_writer_mapping *mapping, page_visitor *visit,
		void *context);

/* Through this mapping, or through another of the same memory. */
bool mapping_is_writable(const struct dstrace_writer_mapping *mapping);
bool mapping_is_fileless(const struct dstrace_writer_mapping *mapping);

/* A descriptor of /proc/TID/mem, or -1. */
int open_memory(pid_t tid, int access);
/* Likewise, of /proc/TID/pagemap. */
int open_pagemap(pid_t tid);

/* From now on, pagemap shows which pages of the process have been written. */
void clear_soft_dirty(pid_t tid);

#endif
