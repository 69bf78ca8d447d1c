/* SPDX-License-Identifier: GPL-2.0 */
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

/* The CPU never enters long mode. Fixed before the guest starts. */
extern bool kernel_is_32_bit;

/* Linux runs in the top half of 64 bits or the top quarter of 32, and nothing else can. */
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
