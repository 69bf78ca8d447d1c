/* SPDX-License-Identifier: GPL-2.0 */
/* Integer types, bit macros and tests of addresses that the whole plugin uses. */
#ifndef VM_TYPES_H
#define VM_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;

#define BIT(n)		  (1ULL << (n))
#define LOW_BITS(n)	  (BIT(n) - 1)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

enum ring {
	RING_KERNEL,
	RING_USER,
	NR_RINGS
};

/* True if the CPU never enters long mode. Fixed before the guest starts. */
extern bool kernel_is_32_bit;

/* Only Linux itself runs in the top half of a 64-bit address space, or top quarter of a 32-bit. */
static inline enum ring ring_of_code(u64 address)
{
	return address >= (kernel_is_32_bit ? 0xc0000000 : BIT(63)) ? RING_KERNEL : RING_USER;
}

/* A 64-bit Linux has one code segment that is not 64-bit. */
static inline bool is_32_bit_selector(u16 cs)
{
	return kernel_is_32_bit || cs == 0x23;
}

static inline bool is_canonical(u64 address)
{
	return (u64)((int64_t)(address << 16) >> 16) == address;
}

#endif
