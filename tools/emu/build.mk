# SPDX-License-Identifier: GPL-2.0

TRANSLATOR := $(B)/lib/dstrace-emu.so
# What it shares with the library is compiled a second time, with no C library.
emu_shared := $(patsubst %,$(B)/obj/tools/emu/shared/%.o,pool tracer ids_ask program exec capture)
emu_objects := $(call objects,$(wildcard tools/emu/*/*.c)) $(emu_shared) \
	$(patsubst %.S,$(B)/obj/%.o,$(wildcard tools/emu/*/*.S))

# It runs between two instructions of a program, whose vector registers and TLS it must leave alone.
$(emu_objects): USER_CFLAGS += -fPIC -fvisibility=hidden -mgeneral-regs-only -fno-stack-protector \
	-fcf-protection=none -fno-sanitize=all -fno-profile-arcs -fno-strict-aliasing -fno-lto \
	-Wp,-U_FORTIFY_SOURCE
$(emu_objects): USER_CPPFLAGS += -iquote tools/emu -iquote tools/lib
$(B)/obj/tools/emu/base/libc.o: USER_CFLAGS += -fno-builtin -fno-tree-loop-distribute-patterns

$(B)/obj/tools/emu/shared/%.o: tools/lib/emu/%.c | $(B)/libraries-found
	$(compile)

$(B)/obj/tools/emu/shared/%.o: tools/lib/capture/%.c | $(B)/libraries-found
	$(compile)

$(B)/obj/tools/emu/%.o: tools/emu/%.S
	$(compile)

# The recorder links it with Zydis; no dynamic loader ever sees it.
$(TRANSLATOR): private LDFLAGS += -shared -nostdlib -Wl,-e,emu_entry -Wl,-z,now -Wl,-z,defs \
	-Wl,-Bsymbolic -Wl,-z,noexecstack
$(TRANSLATOR): private LDLIBS += -lZydis
$(TRANSLATOR): $(emu_objects)
	$(link)

PROGRAMS += $(if $(IS_64_BIT),$(TRANSLATOR))
