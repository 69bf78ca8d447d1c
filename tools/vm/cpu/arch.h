/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bits of IA32_DEBUGCTL, IA32_PERF_CAPABILITIES and IA32_PERF_GLOBAL_STATUS that several files
 * use.
 */
#ifndef VM_ARCH_H
#define VM_ARCH_H

#include "types.h"

#define PHYSICAL_ADDRESS_BITS 40 /* as QEMU reports */

#define DEBUGCTL_LBR	       BIT(0)
#define DEBUGCTL_BTF	       BIT(1)
#define DEBUGCTL_PINS	       (0xfULL << 2)
#define DEBUGCTL_TR	       BIT(6)
#define DEBUGCTL_BTS	       BIT(7)
#define DEBUGCTL_BTINT	       BIT(8)
#define DEBUGCTL_OFF_OS	       BIT(9)
#define DEBUGCTL_OFF_USR       BIT(10)
#define DEBUGCTL_FREEZE_ON_PMI (BIT(11) | BIT(12))
#define DEBUGCTL_UNCORE_PMI    BIT(13)
#define DEBUGCTL_FREEZE_IN_SMM BIT(14)

/* NetBurst has the five bits from TR to OFF_USR in the same order, from bit 2. */
#define DEBUGCTL_NETBURST_SHIFT 4

#define CAPABILITY_PEBS_TRAP	     BIT(6)
#define CAPABILITY_PEBS_REGISTERS    BIT(7)
#define CAPABILITY_PEBS_FORMAT_SHIFT 8
#define CAPABILITY_SMM_FREEZE	     BIT(12)
#define CAPABILITY_FULL_WIDTH	     BIT(13)
#define CAPABILITY_ADAPTIVE	     BIT(14)

#define STATUS_METRICS		 BIT(48)
#define STATUS_TOPA_PMI		 BIT(55)
#define STATUS_FROZEN		 (BIT(58) | BIT(59))
#define STATUS_SIDE_CHANNEL	 BIT(60)
#define STATUS_UNCORE		 BIT(61)
#define STATUS_DS_BUFFER	 BIT(62)
#define STATUS_CONDITION_CHANGED BIT(63)

#endif
