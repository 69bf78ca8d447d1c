/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ORACLE_BRANCH_H
#define ORACLE_BRANCH_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

/* Whether the next instruction of a stopped thread is a branch that stays in user mode and will be
 * taken. */
bool about_to_branch(pid_t tid, const struct user_regs_struct *regs);

#endif
