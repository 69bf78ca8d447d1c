/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_BARRIER_H
#define SHIM_ASM_BARRIER_H

#define READ_ONCE(place)		  __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value)	  __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define smp_load_acquire(pointer)	  __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define smp_store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define smp_wmb()			  __atomic_thread_fence(__ATOMIC_RELEASE)

#endif
