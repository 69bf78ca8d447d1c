/* SPDX-License-Identifier: GPL-2.0 */
/* Bits of RFLAGS, and selectors, for C and for assembly. */
#ifndef DSTRACE_EMU_BASE_X86_H
#define DSTRACE_EMU_BASE_X86_H

#define PLAIN_FLAGS    0x202
#define FLAG_TRAP      0x100
#define FLAG_DIRECTION 0x400
#define FLAG_RESUME    0x10000
#define FLAG_ALIGNMENT 0x40000

/* The selectors of Linux for user mode. */
#define CODE_64_SELECTOR 0x33
#define CODE_32_SELECTOR 0x23
#define DATA_SELECTOR	 0x2b

#endif
