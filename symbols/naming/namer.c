/* A site is named once. Its frames carry the address of their function and not the site's own, so
 * that all the instructions of a source line are one frame, and stacks repeat. */
#include "naming/namer.h"

#include "naming/jit_name.h"
#include "naming/names.h"
#include "naming/spelling.h"

#include <inttypes.h>

#define UNKNOWN "[unknown]"
#define MAX_FILE_NOTICES 8
#define STEP_BITS 16

/* The stack that a site's frames make of its caller's. */
struct step {
    const struct site *site;
    uint32_t caller; /* at a root, the complement of the status, which no stack's id reaches */
    skopa_stack_id stack;
};

struct namer {
    struct encoder *encoder;
    struct shelf shelf;
    struct spelling spelling;
    SKOPA_ARRAY(uint32_t) frames; /* of every site, each from its outermost */
    unsigned notice_count;
    struct places places;
    skopa_buffer function;

    /* A cache, by a hash of the sites from the root on. That needs no step's result, so the loads
     * for a whole trace overlap. */
    struct step steps[1 << STEP_BITS];
};

struct namer *namer_create(void)
{
    return calloc(1, sizeof(struct namer));
}

void namer_destroy(struct namer *namer)
{
    if (!namer)
        return;
    for (size_t i = 0; i < namer->shelf.modules.count; i++)
        names_free(namer->shelf.modules.items[i]->names);
    SKOPA_ARRAY_FREE(&namer->shelf.modules);
    spelling_free(&namer->spelling);
    SKOPA_ARRAY_FREE(&namer->frames);
    places_free(&namer->places);
    skopa_buffer_free(&namer->function);
    free(namer);
}

/* A configure script runs and deletes hundreds of programs. */
static void report(struct namer *namer, struct module *module, skopa_error *notice)
{
    if (module->reported || namer->notice_count > MAX_FILE_NOTICES)
        return;
    module->reported = true;
    if (++namer->notice_count > MAX_FILE_NOTICES)
        skopa_fail(notice, SKOPA_ERROR_LIMIT, "more files lack names or lines than these %d",
                   MAX_FILE_NOTICES);
    encoder_notice(namer->encoder, "", notice);
}

static struct names *reach_names(struct namer *namer, struct module *module)
{
    if (module->names) {
        module_decline(module);
        return module->names;
    }
    for (struct module *idle; (idle = shelf_evict(&namer->shelf));) {
        names_free(idle->names);
        idle->names = NULL;
    }
    if (!shelf_add(&namer->shelf, module))
        return NULL;
    skopa_error notice;
    module->names = names_load(module, &notice);
    if (notice.code != SKOPA_OK)
        report(namer, module, &notice);
    return module->names;
}

static bool add_frame(struct namer *namer, const skopa_frame_info *frame)
{
    uint32_t *id = SKOPA_ARRAY_PUSH(&namer->frames);
    if (id)
        *id = encoder_frame(namer->encoder, frame);
    return id;
}

static bool add_unknown_frame(struct namer *namer, struct module *module)
{
    char build_id[BUILD_ID_TEXT_SIZE];
    skopa_frame_info frame = {.size = sizeof frame, .function = UNKNOWN, .module = UNKNOWN};
    if (module) {
        build_id_format(&module->build_id, build_id);
        frame.module = module->path;
        frame.build_id = build_id[0] ? build_id : NULL;
        module_decline(module);
        int problem = atomic_load(&module->problem);
        if (problem) {
            skopa_error notice;
            names_explain(module, problem, &notice);
            report(namer, module, &notice);
        }
    }
    return add_frame(namer, &frame);
}

static bool add_jit_frame(struct namer *namer, const char *name)
{
    skopa_frame_info frame = {.size = sizeof frame};
    namer->function.size = 0;
    skopa_buffer_append(&namer->function, name, strlen(name) + 1);
    if (namer->function.failed)
        return false;
    jit_name_parse(namer->function.data, &frame);
    return add_frame(namer, &frame);
}

/* Sets the frame's function and symbol. With no symbol, its module and address make the name. */
static void spell(struct namer *namer, const char *symbol, bool is_stub, skopa_frame_info *frame)
{
    skopa_buffer *function = &namer->function;
    skopa_error notice;
    function->size = 0;
    if (symbol[0] == '\0') {
        const char *slash = strrchr(frame->module, '/');
        skopa_buffer_printf(function, "%s+0x%" PRIx64, slash ? slash + 1 : frame->module,
                            frame->address);
    } else if (!spelling_add(&namer->spelling, symbol, function, &notice)) {
        encoder_notice(namer->encoder, "", &notice);
    }
    bool differs = symbol[0] != '\0' && strcmp(symbol, skopa_buffer_text(function)) != 0;
    if (is_stub)
        skopa_buffer_add_text(function, "@plt");
    frame->symbol = differs ? symbol : NULL;
    frame->function = skopa_buffer_text(function);
}

static bool add_frames(struct namer *namer, const struct site *site)
{
    struct names *names = reach_names(namer, site->module);
    if (!names)
        return false;
    const struct symbol *symbol = symbol_table_find(&names->symbols, site);
    bool is_stub = symbol && symbol->is_stub;
    struct places *places = &namer->places;
    source_locate(is_stub ? NULL : names->source, site->address, places);
    skopa_frame_info frame = {.size = sizeof frame, .module = site->module->path};
    frame.build_id = names->build_id[0] ? names->build_id : NULL;
    frame.address = symbol ? symbol->start : site->label;
    bool good = !places->text.failed;
    for (size_t i = places->all.count; good && i-- > 0;) {
        const struct place *place = &places->all.items[i];
        const char *name = places->text.data + place->function;
        const char *file = places->text.data + place->file;
        bool is_inlined = i + 1 < places->all.count;
        if (is_inlined && name[0] == '\0')
            name = UNKNOWN;
        spell(namer, symbol && !is_inlined ? symbol->name : name, is_stub, &frame);
        frame.flags = is_inlined ? SKOPA_FRAME_INLINED : 0;
        frame.file = file[0] ? file : NULL;
        frame.line = place->line;
        good = !namer->function.failed && add_frame(namer, &frame);
    }
    return good;
}

static bool name_site(struct namer *namer, struct site *site)
{
    size_t first = namer->frames.count;
    if (!(site->kind == SITE_UNKNOWN ? add_unknown_frame(namer, site->module)
          : site->kind == SITE_JIT   ? add_jit_frame(namer, site->name)
                                     : add_frames(namer, site)))
        return false;
    site->first_frame = (uint32_t)first;
    site->frame_count = (uint32_t)(namer->frames.count - first);
    return true;
}

/* 0 when out of memory. */
static skopa_stack_id add_site(struct namer *namer, skopa_stack_id stack, struct site *site,
                               uint32_t status)
{
    if (site->frame_count == 0 && !name_site(namer, site))
        return 0;
    const uint32_t *frames = &namer->frames.items[site->first_frame];
    for (uint32_t i = 0; i < site->frame_count; i++)
        stack = encoder_stack(namer->encoder, stack, frames[i], status);
    return stack;
}

skopa_stack_id namer_name(struct namer *namer, const struct trace *trace, struct encoder *encoder)
{
    namer->encoder = encoder;
    if (trace->notice)
        encoder_notice(encoder, "", trace->notice);
    skopa_stack_id stack = 0;
    uint64_t hash = trace->status;
    for (size_t i = trace->count; i-- > 0;) {
        struct site *site = trace->sites[i];
        hash = (hash + (uintptr_t)site) * UINT64_C(0x9e3779b97f4a7c15);
        struct step *step = &namer->steps[hash >> (64 - STEP_BITS)];
        uint32_t caller = stack ? stack : ~trace->status;
        if (step->site != site || step->caller != caller)
            *step = (struct step){site, caller, add_site(namer, stack, site, trace->status)};
        stack = step->stack;
        if (stack == 0) {
            encoder_fail(encoder);
            break;
        }
    }
    return stack;
}
