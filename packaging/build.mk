# SPDX-License-Identifier: GPL-2.0
#
# Installing, and Debian's packages. docs/install.md is the manual.

PREFIX ?= /usr/local
LIBDIR = $(PREFIX)/lib
INCLUDEDIR = $(PREFIX)/include
DATADIR = $(PREFIX)/share
# DKMS and udev look only in their own folders, whatever the prefix.
DKMSDIR = /usr/src
UDEVDIR = /etc/udev/rules.d

# With LINK=shared the command uses libdstrace.so, which the loader must be able to find.
LINK := static
command_static := $(B)/bin/dstrace
command_shared := $(B)/shared/dstrace
$(if $(command_$(LINK)),,$(error LINK is static or shared, not '$(LINK)'))

$(command_shared): private LDLIBS += -L$(B)/lib -ldstrace -Wl,--as-needed $(LIBDSTRACE_LIBS)
$(command_shared): $(dstrace_objects) $(B)/lib/libdstrace.so
	$(link)

installer := install uninstall install-dkms uninstall-dkms
.PHONY: $(installer) installable deb

$(foreach name,B VERSION DESTDIR PREFIX LIBDIR INCLUDEDIR DATADIR DKMSDIR UDEVDIR MODULE_SOURCES, \
	$(eval $(installer) deb: private export DSTRACE_$(name) = $$($(name))))
plugins := $(PRELOAD) $(if $(IS_64_BIT),$(TRANSLATOR))
install: private export DSTRACE_COMMAND = $(command_$(LINK))
install: private export DSTRACE_PLUGINS = $(plugins)

installable: $(command_$(LINK)) $(LIBDSTRACE_SHARED) $(plugins) $(MAN_PAGES)
install: installable

$(installer):
	$(Q)packaging/install $@

deb:
	@scripts/install-packages build deb
	+$(Q)packaging/make-deb
