/* The extension "skopa.lines/1". */
#include "naming/source.h"
#include "naming/spelling.h"
#include "symbols.h"

struct skopa_line_table {
    struct source *source;
    struct places places;
    struct spelling spelling;
    skopa_buffer function;
};

static void close_table(skopa_line_table *table)
{
    if (!table)
        return;
    source_free(table->source);
    places_free(&table->places);
    spelling_free(&table->spelling);
    skopa_buffer_free(&table->function);
    free(table);
}

static skopa_line_table *open_table(void *image, size_t size, skopa_error *error)
{
    struct elf_file file;
    int problem = elf_file_adopt_memory(&file, (struct blob){image, size});
    skopa_line_table *table = problem ? NULL : calloc(1, sizeof *table);
    if (table)
        table->source = source_load(&file, NULL, &problem);
    elf_file_close(&file);
    if (table && table->source)
        return table;
    close_table(table);
    if (problem == ENOEXEC) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "its debug information is damaged");
        skopa_advise(error, "Build or install it again.");
    } else {
        skopa_fail_errno(error, problem ? problem : ENOMEM, "cannot read its debug information");
    }
    return NULL;
}

static const char *spell(skopa_line_table *table, const char *symbol)
{
    skopa_error unused; /* the name then stays mangled */
    table->function.size = 0;
    (void)spelling_add(&table->spelling, symbol, &table->function, &unused);
    return table->function.failed ? symbol : skopa_buffer_text(&table->function);
}

static void locate(skopa_line_table *table, uint64_t address,
                   void (*visit)(void *context, const skopa_frame_info *frame), void *context)
{
    struct places *places = &table->places;
    source_locate(table->source, address, places);
    for (size_t i = places->text.failed ? 0 : places->all.count; i-- > 0;) {
        const struct place *place = &places->all.items[i];
        const char *symbol = places->text.data + place->function;
        const char *file = places->text.data + place->file;
        skopa_frame_info frame = {.size = sizeof frame,
                                  .flags = i + 1 < places->all.count ? SKOPA_FRAME_INLINED : 0,
                                  .function = *symbol ? spell(table, symbol) : NULL,
                                  .symbol = *symbol ? symbol : NULL,
                                  .file = *file ? file : NULL,
                                  .line = place->line};
        visit(context, &frame);
    }
}

const skopa_lines symbols_lines_extension = {.size = sizeof symbols_lines_extension,
                                             .open = open_table,
                                             .close = close_table,
                                             .locate = locate};
