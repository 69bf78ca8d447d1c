// SPDX-License-Identifier: GPL-2.0
/* What DKMS installs for a kernel that the module does not build for. It never loads. */
#include <linux/module.h>

static int __init placeholder_init(void)
{
	pr_err("dstrace: the module did not build for this kernel; see make.log under /var/lib/dkms/dstrace, and look for a newer dstrace\n");
	return -EOPNOTSUPP;
}
module_init(placeholder_init);

MODULE_DESCRIPTION("Placeholder: dstrace did not build for this kernel");
MODULE_LICENSE("GPL");
