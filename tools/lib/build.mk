# SPDX-License-Identifier: GPL-2.0

VERSION := 0.2.0

LIBDSTRACE := $(B)/lib/libdstrace.a
LIBDSTRACE_SHARED := $(B)/lib/libdstrace.so.1
# What a program that links $(LIBDSTRACE) needs too.
LIBDSTRACE_LIBS := -lipt -lZydis -liberty -ldw -lelf -lmd -lzstd -lz -pthread

lib_objects := $(call objects,$(wildcard tools/lib/*.c tools/lib/*/*.c))

# Private headers are named from tools/lib, as in "base/error.h". The last two paths are for the
# module's configuration table.
$(lib_objects): USER_CPPFLAGS += -iquote tools/lib -iquote . -idirafter include \
	-DDSTRACE_VERSION='"$(VERSION)"'
$(lib_objects): USER_CFLAGS += -fPIC -fvisibility=hidden
# Packing their scalars into vectors only adds instructions to these two inner loops.
$(call objects,tools/lib/pt/pt_walk.c tools/lib/pt/pt_queues.c): USER_CFLAGS += -fno-tree-slp-vectorize
$(call objects,$(shell grep -rl DSTRACE_VERSION tools/lib --include=*.c)): tools/lib/build.mk

# Quick append keeps objects of the same name from different folders.
$(LIBDSTRACE): $(lib_objects)
	$(call say,AR,$@)
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(LIBDSTRACE_SHARED): private LDFLAGS += -shared -Wl,-soname,$(@F) -Wl,-z,defs \
	-Wl,--exclude-libs,ALL -Wl,--version-script,tools/lib/libdstrace.map
$(LIBDSTRACE_SHARED): private LDLIBS += $(LIBDSTRACE_LIBS)
$(LIBDSTRACE_SHARED): $(lib_objects) tools/lib/libdstrace.map
	$(link)

$(B)/lib/libdstrace.so: $(LIBDSTRACE_SHARED)
	$(Q)ln -sf $(<F) $@

PROGRAMS += $(LIBDSTRACE) $(B)/lib/libdstrace.so
