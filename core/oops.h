/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_OOPS_H
#define DSTRACE_OOPS_H

void dstrace_oops_init(void);
void dstrace_oops_exit(void);

#endif /* DSTRACE_OOPS_H */
