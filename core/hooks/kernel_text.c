// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel patches itself for static keys, static calls, ftrace and kprobes, and loads modules,
 * BPF programs and trampolines. A reader has copied its code and symbols once, so it is told of
 * each such change. One that decodes the code is also told to doubt the bytes, just before they are
 * written. When the patching has come to rest, a worker sends it new copies of their pages.
 */
#include <linux/hash.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "core/base/compat.h"
#include "core/hooks/kernel_text.h"
#include "core/percpu/visit.h"

/* Enough for ftrace to patch every function at once. */
#define DIRTY_BITS	14
#define MAX_DIRTY	BIT(DIRTY_BITS)
#define REST_JIFFIES	1
#define RETRY_JIFFIES	(HZ / 20)
/* A longer write is new code, and no patch. */
#define LONGEST_PATCH	16

struct dirty_page {
	unsigned long address;	/* 0 in a free slot */
	u16 start, end;		/* of the bytes in doubt; both 0 once they have been copied */
};

static DEFINE_RAW_SPINLOCK(text_lock);	/* for all of these, and around each record */
static LIST_HEAD(readers);		/* a tracer of each */
static LIST_HEAD(other_tracers);
static struct dirty_page *dirty;
static unsigned long changes;
/* The kernel makes one write at a time, so only the last can still be on its way. */
static const u8 *last_write;
static u8 last_byte;

/* The kernel announces BPF programs only while some event of perf's asks for symbols. */
static struct perf_event *symbol_listener;

static bool send_code(const struct dstrace_code *code, bool decoders_only)
{
	struct dstrace_tracer *tracer;
	bool taken = true;

	list_for_each_entry(tracer, &readers, text_node)
		if (!decoders_only || tracer->config.kernel_bytes)
			taken &= tracer->config.code(tracer->config.owner, code);
	return taken;
}

static bool send(enum dstrace_code_kind kind, unsigned long address, size_t size, struct page *page)
{
	return send_code(&(struct dstrace_code) { kind, -1, address, size, page }, true);
}

static struct dirty_page *find_slot(unsigned long address)
{
	unsigned int index = hash_long(address >> PAGE_SHIFT, DIRTY_BITS), i;

	for (i = 0; i < MAX_DIRTY; i++) {
		struct dirty_page *slot = &dirty[(index + i) % MAX_DIRTY];

		if (!slot->address || slot->address == address)
			return slot;
	}
	return NULL;
}

/* A second place in a page puts all of it in doubt, which bounds the number of records. */
static void doubt_in_page(unsigned long page, unsigned int start, unsigned int end)
{
	struct dirty_page *slot = find_slot(page);

	if (slot && slot->start <= start && end <= slot->end)
		return;
	if (slot && slot->end) {
		start = min_t(unsigned int, start, slot->start);
		end = max_t(unsigned int, end, slot->end);
		if (end - start > LONGEST_PATCH) {
			start = 0;
			end = PAGE_SIZE;
		}
	}
	if (slot)
		*slot = (struct dirty_page) { page, start, end };
	send(DSTRACE_CODE_DOUBT, page + start, end - start, NULL);
}

static bool last_write_is_done(void)
{
	u8 byte;

	return !last_write || copy_from_kernel_nofault(&byte, last_write, 1) || byte == last_byte;
}

/* False if it has to be tried again. */
static bool copy_dirty_page(struct dirty_page *slot, unsigned long changes_seen)
{
	struct page *page = alloc_page(GFP_KERNEL | __GFP_NOWARN);
	bool done;

	if (!page)
		return false;
	raw_spin_lock_irq(&text_lock);
	done = changes == changes_seen;
	/* A page that has been freed stays in doubt. */
	if (done && !copy_from_kernel_nofault(page_address(page), (void *)slot->address, PAGE_SIZE))
		done = send(DSTRACE_CODE_COPY, slot->address, PAGE_SIZE, page);
	if (done)
		*slot = (struct dirty_page) { slot->address };
	raw_spin_unlock_irq(&text_lock);
	put_page(page);
	return done;
}

static void copy_dirty_pages(struct work_struct *work)
{
	unsigned long changes_seen;
	unsigned int i;
	bool done;

	raw_spin_lock_irq(&text_lock);
	changes_seen = changes;
	done = last_write_is_done();
	raw_spin_unlock_irq(&text_lock);

	/* What has run so far must be dated before the copies. */
	dstrace_mark_cpus(true);
	for (i = 0; i < MAX_DIRTY && done; i++)
		if (READ_ONCE(dirty[i].end))
			done = copy_dirty_page(&dirty[i], changes_seen);

	raw_spin_lock_irq(&text_lock);
	if (done && changes == changes_seen) {
		memset(dirty, 0, MAX_DIRTY * sizeof(*dirty));
		last_write = NULL;
	}
	raw_spin_unlock_irq(&text_lock);
	if (!done)
		queue_delayed_work(system_highpri_wq, to_delayed_work(work), RETRY_JIFFIES);
}

static DECLARE_DELAYED_WORK(copy_work, copy_dirty_pages);

/* Whether a change at @address is the first to its page. */
static bool is_clean(unsigned long address)
{
	struct dirty_page *slot = find_slot(address & PAGE_MASK);

	return !slot || !READ_ONCE(slot->end);
}

/* @first_byte is what is about to be written there, or NULL if the bytes are in place. */
static void doubt(unsigned long address, size_t size, const u8 *first_byte)
{
	unsigned long end = address + size, page, flags;

	if (is_clean(address))
		dstrace_mark_cpus(true);
	raw_spin_lock_irqsave(&text_lock, flags);
	changes++;
	if (first_byte) {
		last_write = (const u8 *)address;
		last_byte = *first_byte;
	}
	for (page = address & PAGE_MASK; page < end; page += PAGE_SIZE)
		doubt_in_page(page, max(page, address) - page, min(end - page, PAGE_SIZE));
	raw_spin_unlock_irqrestore(&text_lock, flags);
	mod_delayed_work(system_highpri_wq, &copy_work, REST_JIFFIES);
}

static void tell(enum dstrace_code_kind kind, unsigned long address, size_t size, const char *name)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&text_lock, flags);
	send_code(&(struct dstrace_code) { kind, -1, address, size, .name = name }, false);
	raw_spin_unlock_irqrestore(&text_lock, flags);
}

/* What has run there so far must be dated before this, or it would get the next code's name. */
static void tell_loaded(unsigned long address, size_t size)
{
	dstrace_mark_cpus(false);
	tell(DSTRACE_CODE_LOADED, address, size, NULL);
}

/* The source of a memset() is its value, so either kind of write begins with that byte. */
static int on_poke(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long address = regs_get_kernel_argument(regs, 1);
	size_t size = regs_get_kernel_argument(regs, 3);

	if (list_empty(&readers) || !size)
		return 0;
	if (size > LONGEST_PATCH)
		tell_loaded(address, size);
	doubt(address, size, (const u8 *)regs_get_kernel_argument(regs, 2));
	return 0;
}

/* A trampoline is written before it is announced, and runs only afterwards. */
static int on_symbol(struct kprobe *probe, struct pt_regs *regs)
{
	/* The address has 64 bits, and so takes two words in a 32-bit kernel. */
	unsigned int after = IS_ENABLED(CONFIG_X86_32) ? 3 : 2;
	unsigned long address = regs_get_kernel_argument(regs, 1);
	u32 size = regs_get_kernel_argument(regs, after);
	u8 going = regs_get_kernel_argument(regs, after + 1);
	const char *name = (const char *)regs_get_kernel_argument(regs, after + 2);

	if (list_empty(&readers) || !size)
		return 0;
	if (going) {
		tell(DSTRACE_CODE_RETIRED, address, size, NULL);
		return 0;
	}
	tell_loaded(address, size);
	tell(DSTRACE_CODE_NAMED, address, size, name);
	doubt(address, size, NULL);
	return 0;
}

static void load_text(const struct module *module, bool init)
{
	size_t size;
	unsigned long address = dstrace_module_text(module, init, &size);

	if (size) {
		tell_loaded(address, size);
		doubt(address, size, NULL);
	}
}

/* The module's code is complete, and is copied before its init function runs. */
static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	if (state != MODULE_STATE_COMING || list_empty(&readers))
		return NOTIFY_DONE;
	load_text(module, false);
	load_text(module, true);
	flush_delayed_work(&copy_work);
	return NOTIFY_OK;
}

/* After the notifiers that patch the module. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = -1 };

static struct dstrace_tracer *find_alike(struct list_head *list, const struct dstrace_tracer *model)
{
	struct dstrace_tracer *tracer;

	list_for_each_entry(tracer, list, text_node)
		if (tracer->config.owner == model->config.owner &&
		    tracer->config.kernel_bytes == model->config.kernel_bytes)
			return tracer;
	return NULL;
}

void dstrace_watch_kernel(struct dstrace_tracer *tracer)
{
	if (!tracer->config.kernel_code)
		return;
	raw_spin_lock_irq(&text_lock);
	list_add(&tracer->text_node,
		 find_alike(&readers, tracer) ? &other_tracers : &readers);
	raw_spin_unlock_irq(&text_lock);
}

void dstrace_unwatch_kernel(struct dstrace_tracer *tracer)
{
	struct dstrace_tracer *heir = NULL;

	if (!tracer->config.kernel_code)
		return;
	raw_spin_lock_irq(&text_lock);
	list_del(&tracer->text_node);
	if (!find_alike(&readers, tracer))
		heir = find_alike(&other_tracers, tracer);
	if (heir)
		list_move(&heir->text_node, &readers);
	raw_spin_unlock_irq(&text_lock);
}

static int begin_watching(struct dstrace_refusal *why)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_SW_DUMMY,
		.disabled	= 1,
		.ksymbol	= 1,
	};

	symbol_listener = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	if (IS_ERR(symbol_listener))
		return dstrace_refuse(why, PTR_ERR(symbol_listener),
				      "perf refused the event that has BPF programs announced");
	dirty = kvcalloc(MAX_DIRTY, sizeof(*dirty), GFP_KERNEL);
	if (!dirty) {
		perf_event_release_kernel(symbol_listener);
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	}
	/* This fails only for a block that is registered already. */
	register_module_notifier(&module_notifier);
	return 0;
}

static void end_watching(void)
{
	unregister_module_notifier(&module_notifier);
	cancel_delayed_work_sync(&copy_work);
	kvfree(dirty);
	perf_event_release_kernel(symbol_listener);
	last_write = NULL;
}

#define FOR_KERNEL	"traces of the kernel, which must see its code change"

static struct dstrace_probe probes[] = {
	{ "perf_event_ksymbol", FOR_KERNEL, .on_entry = on_symbol },
	{ "__text_poke", FOR_KERNEL, .on_entry = on_poke },
};

const struct dstrace_hook_group dstrace_kernel_text_hooks = {
	.probes		= probes,
	.count		= ARRAY_SIZE(probes),
	.setup		= begin_watching,
	.teardown	= end_watching,
};
