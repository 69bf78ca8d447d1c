# SPDX-License-Identifier: GPL-2.0

EMU_PLUGIN := $(B)/lib/dstrace-emu.so
emu_objects := $(call objects,$(wildcard tools/emu/*.c))

# Its thread-local variables are read in signal handlers, so they must need no allocation.
$(emu_objects): USER_CFLAGS += -fPIC -fvisibility=hidden -ftls-model=initial-exec
$(emu_objects): USER_CPPFLAGS += -iquote tools/lib

# It takes the pool's code from the library. The rest it finds in QEMU, when it is loaded.
$(EMU_PLUGIN): private LDFLAGS += -shared -Wl,-z,now -Wl,--exclude-libs,ALL
$(EMU_PLUGIN): $(emu_objects) $(B)/lib/libdstrace.a
	$(link)

PROGRAMS += $(if $(IS_64_BIT),$(EMU_PLUGIN))
