/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_KERNEL_H
#define SHIM_LINUX_KERNEL_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#define BIT(number)	       (1UL << (number))
#define BIT_ULL(number)	       (1ULL << (number))
#define GENMASK_ULL(high, low) (~0ULL >> (63 - (high)) & ~0ULL << (low))
#define min(a, b)	       ((a) < (b) ? (a) : (b))
#define rounddown(value, unit) ((value) - (value) % (unit))

#endif
