# SPDX-License-Identifier: GPL-2.0

VM_LIB := $(B)/lib/dstrace-vm
VM_SCRIPTS := $(addprefix $(VM_LIB)/,fetch-kernel fetch-i386 fetch.bash)
VM_CPU_OBJECTS := $(call objects,$(wildcard tools/vm/cpu/*.c) tools/vm/stats.c)

PROGRAMS += $(if $(IS_64_BIT),$(B)/bin/dstrace-vm) $(B)/bin/dstrace-vm-stats

# The plugin runs for every block of the guest, and its units are worth inlining across files.
$(VM_CPU_OBJECTS) $(VM_LIB)/cpu.so: private USER_CFLAGS += -fPIC -fvisibility=hidden -flto
$(VM_LIB)/cpu.so: private LDFLAGS += -shared -Wl,-z,now
$(VM_LIB)/cpu.so: $(VM_CPU_OBJECTS)
	$(link)

$(B)/bin/dstrace-vm-stats: $(call objects,tools/vm/dstrace-vm-stats.c tools/vm/stats.c)
	$(link)

$(B)/bin/dstrace-vm: tools/vm/dstrace-vm | $(VM_LIB)/cpu.so $(VM_LIB)/init $(VM_SCRIPTS)
$(VM_LIB)/init: tools/vm/init
$(VM_SCRIPTS): $(VM_LIB)/%: scripts/%
$(B)/bin/dstrace-vm $(VM_LIB)/init $(VM_SCRIPTS):
	$(call say,COPY,$@)
	$(Q)install -D $< $@
