# SPDX-License-Identifier: GPL-2.0
#
# tests/host/abi.sh compares the ABI with the record in this folder. This rewrites the record.

.PHONY: update-abi
update-abi: $(LIBDSTRACE_SHARED)
	$(call say,ABI,abi/)
	$(Q)abi/describe symbols $< >abi/symbols.xml
	$(Q)abi/describe headers tools/lib/include >abi/library.xml
	$(Q)abi/describe headers include/uapi >abi/uapi.xml
