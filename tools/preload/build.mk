# SPDX-License-Identifier: GPL-2.0

PRELOAD := $(B)/lib/libdstrace-ptrace.so

$(call objects,tools/preload/preload.c): USER_CFLAGS += -fPIC -fvisibility=hidden

# It takes what it needs of the library, exports none of that, and depends on libc alone.
$(PRELOAD): private LDFLAGS += -shared -Wl,-z,defs -Wl,--exclude-libs,ALL
$(PRELOAD): $(call objects,tools/preload/preload.c) $(LIBDSTRACE)
	$(link)

PROGRAMS += $(PRELOAD)
