/* NVTX 3, as its injection library. Each binary that uses NVTX has its own copy, which loads this
 * module and lets it fill two tables of callbacks. The layouts and numbers are those of
 * nvtxDetail/nvtxTypes.h; the tests check them against the real headers.
 *
 * The handle of a domain is its category's number, and that of a registered string its name. */
#include "events.h"
#include "module.h"

#include <stdio.h>
#include <wchar.h>

#define LONGEST_TEXT 1024 /* bytes kept of a wide string, or of a domain's name */

enum { EXPORT_CALLBACKS = 1, MODULE_CORE = 1, MODULE_CORE2 = 5 };
enum { MESSAGE_ASCII = 1, MESSAGE_UNICODE = 2, MESSAGE_REGISTERED = 3 };

typedef void (*callback)(void);

struct callbacks_export {
    size_t size;
    int (*get_table)(int module, callback ***table, unsigned *count);
};

struct attributes {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type;
    int32_t reserved;
    uint64_t payload;
    int32_t message_type;
    union {
        const char *ascii;
        const wchar_t *unicode;
        uintptr_t registered;
    } message;
};

static atomic_uint default_domain;

/* To UTF-8, which wcstombs would give only in some locales. */
static const char *narrow(const wchar_t *wide, char text[static LONGEST_TEXT])
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (; wide && *wide && size + sizeof leads < LONGEST_TEXT; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            code = 0xfffd;
        int tails = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text[size++] = (char)(leads[tails] | code >> 6 * tails);
        while (tails-- > 0)
            text[size++] = (char)(0x80 | (code >> 6 * tails & 0x3f));
    }
    text[size] = '\0';
    return text;
}

static uint32_t name_wide(const wchar_t *wide)
{
    char text[LONGEST_TEXT];
    return module_name(narrow(wide, text));
}

static uint32_t name_event(const struct attributes *event)
{
    int32_t type = event && event->size >= sizeof *event ? event->message_type : 0;
    if (type == MESSAGE_REGISTERED && (event->message.registered & NAME_KNOWN))
        return (uint32_t)event->message.registered;
    if (type == MESSAGE_UNICODE)
        return name_wide(event->message.unicode);
    return module_name(type == MESSAGE_ASCII ? event->message.ascii : NULL);
}

static unsigned category_of(uintptr_t domain)
{
    return domain != OWN_CATEGORY && domain < MAX_CATEGORIES ? (unsigned)domain : default_domain;
}

static uintptr_t create_domain(const char *name)
{
    char text[LONGEST_TEXT];
    (void)snprintf(text, sizeof text, "nvtx:%s", name ? name : "");
    return module_category(text, default_domain);
}

static uintptr_t create_domain_wide(const wchar_t *name)
{
    char text[LONGEST_TEXT];
    return create_domain(narrow(name, text));
}

static uintptr_t register_string(uintptr_t domain, const char *text)
{
    (void)domain;
    return module_name(text);
}

static uintptr_t register_wide(uintptr_t domain, const wchar_t *text)
{
    (void)domain;
    return name_wide(text);
}

static void mark_in(uintptr_t domain, const struct attributes *event)
{
    events_mark(category_of(domain), name_event(event));
}

static void mark_event(const struct attributes *event)
{
    mark_in(0, event);
}

static void mark_text(const char *text)
{
    events_mark(default_domain, module_name(text));
}

static void mark_wide(const wchar_t *text)
{
    events_mark(default_domain, name_wide(text));
}

/* The range's number holds its category, since programs end one without naming its domain. */
static uint64_t start(unsigned category, uint32_t name)
{
    uint64_t range = module_new_range() * MAX_CATEGORIES + category;
    events_start(category, name, range);
    return range;
}

static uint64_t start_in(uintptr_t domain, const struct attributes *event)
{
    return start(category_of(domain), name_event(event));
}

static uint64_t start_event(const struct attributes *event)
{
    return start_in(0, event);
}

static uint64_t start_text(const char *text)
{
    return start(default_domain, module_name(text));
}

static uint64_t start_wide(const wchar_t *text)
{
    return start(default_domain, name_wide(text));
}

static void end(uint64_t range)
{
    events_stop(category_of(range % MAX_CATEGORIES), range);
}

static void end_in(uintptr_t domain, uint64_t range)
{
    (void)domain;
    end(range);
}

static int push_in(uintptr_t domain, const struct attributes *event)
{
    return events_push(category_of(domain), name_event(event));
}

static int push_event(const struct attributes *event)
{
    return push_in(0, event);
}

static int push_text(const char *text)
{
    return events_push(default_domain, module_name(text));
}

static int push_wide(const wchar_t *text)
{
    return events_push(default_domain, name_wide(text));
}

static int pop_in(uintptr_t domain)
{
    return events_pop(category_of(domain));
}

static int pop(void)
{
    return pop_in(0);
}

static const callback core_callbacks[] = {
    [1] = (callback)mark_event,  [2] = (callback)mark_text,  [3] = (callback)mark_wide,
    [4] = (callback)start_event, [5] = (callback)start_text, [6] = (callback)start_wide,
    [7] = (callback)end,         [8] = (callback)push_event, [9] = (callback)push_text,
    [10] = (callback)push_wide,  [11] = (callback)pop};

static const callback domain_callbacks[] = {[1] = (callback)mark_in,
                                            [2] = (callback)start_in,
                                            [3] = (callback)end_in,
                                            [4] = (callback)push_in,
                                            [5] = (callback)pop_in,
                                            [10] = (callback)register_string,
                                            [11] = (callback)register_wide,
                                            [12] = (callback)create_domain,
                                            [13] = (callback)create_domain_wide};

/* NVTX makes what is left unset do nothing. */
static void install(const struct callbacks_export *export, int part, const callback *callbacks,
                    size_t count)
{
    callback **table = NULL;
    unsigned room = 0;
    if (!export->get_table(part, &table, &room) || !table)
        return;
    for (size_t i = 0; i < count && i < room; i++) {
        if (callbacks[i] && table[i])
            *table[i] = callbacks[i];
    }
}

SKOPA_EXPORT int InitializeInjectionNvtx2(const void *(*find_export)(uint32_t));

int InitializeInjectionNvtx2(const void *(*find_export)(uint32_t))
{
    const struct callbacks_export *export = find_export(EXPORT_CALLBACKS);
    if (!export || export->size < sizeof *export || !module_connect())
        return 0;
    default_domain = module_category("nvtx", OWN_CATEGORY);
    /* Other threads call a callback as soon as they see it, with no lock. */
    atomic_thread_fence(memory_order_release);
    install(export, MODULE_CORE, core_callbacks, SKOPA_COUNT_OF(core_callbacks));
    install(export, MODULE_CORE2, domain_callbacks, SKOPA_COUNT_OF(domain_callbacks));
    return 1;
}
