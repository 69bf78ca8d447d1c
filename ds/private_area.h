/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The private Debug Store area. Only area.c uses this: backends do not know whose area they have.
 */
#ifndef DSTRACE_DS_PRIVATE_AREA_H
#define DSTRACE_DS_PRIVATE_AREA_H

#include <linux/dstrace.h>

int dstrace_private_ds_create(struct dstrace_refusal *why);
void dstrace_private_ds_destroy(void);

/* On this CPU, with interrupts off. */
void dstrace_private_ds_load(void);
void dstrace_private_ds_unload(void *unused);

#endif /* DSTRACE_DS_PRIVATE_AREA_H */
