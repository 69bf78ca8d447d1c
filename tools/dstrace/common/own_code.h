/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells a program's own code from that of the system: its shared libraries, and the standard
 * libraries of C, C++ and Rust where they are inlined or linked in.
 */
#ifndef OWN_CODE_H
#define OWN_CODE_H

#include <dstrace/symbols.h>

/* Whether @object, a location's, is the kernel or an installed shared library. */
bool is_system_object(const char *object);

/* Whether it is the kernel, or the shared runtime of C, C++ or Rust. */
bool is_runtime_object(const char *object);

/* Whether @file, of a location or an inlined call, is an installed header or a toolchain's. */
bool is_system_source(const char *file);

/* Whether @location is in a unit that came ready-built with the toolchain, or is a crate's. */
bool is_system_unit(const struct dstrace_location *location);

/* For code without source lines: whether its name is that of a stub or of a standard library. */
bool is_system_function(const struct dstrace_location *location);

/* Judges by all of these. Own code may still have been inlined into it, or it into own code. */
bool is_system_code(const struct dstrace_location *location);

#endif
