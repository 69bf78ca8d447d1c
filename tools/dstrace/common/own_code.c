// SPDX-License-Identifier: GPL-2.0
/* Nothing in a binary says whose code it is, so this goes by where and how things are named. */
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "own_code.h"

static const char *const system_objects[] = {
	"?(/usr)/lib?(32|64|x32)/*.so?(.*)",
	"/@(nix|gnu)/store/*.so?(.*)",
	NULL,
};

static const char *const runtime_objects[] = {
	"\\[!(jit|anonymous)]",
	"*/ld-@(linux|musl|2.)*.so*",
	"*/lib@(c|m|dl|rt|pthread|gcc_s|unwind|stdc++|c++|c++abi)?(-2.*).so?(.*)",
	"*/lib@(asan|lsan|tsan|ubsan|clang_rt.*|std-*).so?(.*)",
	NULL,
};

static const char *const system_sources[] = {
	"/usr/@(include|lib|lib64|bin/../lib|bin/../include)/*",
	"*/include/c++/*",
	"*/lib/@(gcc|clang)/*/include/*",
	"*/@(libgcc|libstdc++-v3|libsanitizer|compiler-rt|sysdeps)/*",
	"/@(rustc|rust/deps)/*",
	"/usr/src/rustc-*",
	"?(*/)library/@(core|alloc|std|test|panic_unwind|panic_abort|unwind)/src/*",
	"*/?(.)cargo/registry/*",
	NULL,
};

#define RUST_LIBRARY                                                        \
	"@(std|core|alloc|test|__rustc|panic_unwind|panic_abort|hashbrown|" \
	"gimli|addr2line|rustc_demangle|miniz_oxide|adler?(2)|object|memchr)"

static const char *const system_functions[] = {
	/* C keeps these names for its implementation. */
	"_@([_A-OQ-Z]|P[!y])*", /* but for Python, which takes _Py */
	"_@(start|init|fini|exit|dl_*|int_*|nl_*|itoa*)",
	"@(register_tm_clones|deregister_tm_clones|frame_dummy|call_init|call_fini)",
	"@(abort|raise|gsignal|exit|pthread_*|start_thread|?(c|m|re)alloc|?(c)free|malloc_*)",
	"operator @(new|delete)*",
	"rust_@(panic*|begin_unwind|eh_personality|oom)",
	"*([<&*]|mut |const |dyn )" RUST_LIBRARY "::*",
	/* A trait of the library, for a type of the language. */
	"<+([!:]) as " RUST_LIBRARY "::*",
	NULL,
};

static bool matches(const char *const *patterns, const char *text)
{
	while (*patterns && fnmatch(*patterns, text, FNM_EXTMATCH))
		patterns++;
	return *patterns;
}

bool is_runtime_object(const char *object)
{
	return object && matches(runtime_objects, object);
}

bool is_system_object(const char *object)
{
	return object && (matches(system_objects, object) || is_runtime_object(object));
}

bool is_system_source(const char *file)
{
	return matches(system_sources, file);
}

bool is_system_unit(const struct dstrace_location *location)
{
	char folder[PATH_MAX];

	(void)snprintf(folder, sizeof(folder), "%s/", location->directory ?: "");
	return is_system_source(folder);
}

bool is_system_function(const struct dstrace_location *location)
{
	/* The patterns need only the start, and their cost grows quickly with the length. */
	char name[64] = "";

	if (!location->function)
		return false;
	memcpy(name, location->short_name, strnlen(location->short_name, sizeof(name) - 1));
	return strstr(location->symbol, "@plt") || matches(system_functions, name);
}

bool is_system_code(const struct dstrace_location *location)
{
	if (is_system_object(location->object))
		return true;
	return location->file ? is_system_source(location->file) || is_system_unit(location)
			      : is_system_function(location);
}
