/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ORACLE_BRANCH_H
#define ORACLE_BRANCH_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

#ifdef __x86_64__
#define IP_OF(regs)	((regs)->rip)
#define CX_OF(regs)	((regs)->rcx)
#define IS_32_BIT(regs) ((regs)->cs == 0x23)
#else
#define IP_OF(regs)	((unsigned long long)(unsigned long)(regs)->eip)
#define CX_OF(regs)	((regs)->ecx)
#define IS_32_BIT(regs) true
#endif

/* Whether the next instruction of a stopped thread is a branch that stays in user mode and will be
 * taken. */
bool about_to_branch(pid_t tid, const struct user_regs_struct *regs);

#endif
