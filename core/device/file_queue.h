/* SPDX-License-Identifier: GPL-2.0 */
/* The queue of mapped files that DSTRACE_IOC_FILE reads. */
#ifndef DSTRACE_DEVICE_FILE_QUEUE_H
#define DSTRACE_DEVICE_FILE_QUEUE_H

#include <linux/dstrace.h>
#include <linux/wait.h>

struct dstrace_file_queue;

struct dstrace_file_queue *dstrace_file_queue_create(wait_queue_head_t *reader);
void dstrace_file_queue_close(struct dstrace_file_queue *queue);
void dstrace_file_queue_add(struct dstrace_file_queue *queue, struct file *file);
bool dstrace_file_queue_is_empty(const struct dstrace_file_queue *queue);
int dstrace_file_queue_take(struct dstrace_file_queue *queue, struct dstrace_ioc_file *request,
			    void __user *to);

#endif /* DSTRACE_DEVICE_FILE_QUEUE_H */
