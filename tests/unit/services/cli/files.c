#include "tests/unit/services/cli/files.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Returns whether the file would be used. `*result` is its items, or what is wrong. */
static bool read_file(const struct file_kind *kind, const struct file *file, const char **result)
{
    const struct file_flags *given = &file->flags;
    const struct file_flags flags = {
        or_empty(given->sku_column),       or_empty(given->quantity_column),
        or_empty(given->warehouse_column), or_empty(given->warehouse),
        or_empty(given->incoming_column),  given->is_summed};
    const struct source source = {{file->content, file->size ? file->size : strlen(file->content)},
                                  .encoding = or_empty(file->encoding)};
    struct reader reader = reader_new(&scratch, flags, kind->item_size);
    for (const char *const *name = SHEET_NAMES("north-yard", "twin", "Twin"); *name; name++)
        warehouses_add_stored(&reader.warehouses, *name);
    struct status status;
    if (!kind->parse(&reader, &source, &status)) {
        *result = text_of("%s", status.message);
        return false;
    }
    const struct stock_file *read = &reader.file;
    *result = "";
    for (size_t i = 0; i < read->faults->len; i++)
        *result = text_of("%sline %zu: %s. ", *result, NOTE_AT(read->faults, i)->line,
                          NOTE_AT(read->faults, i)->message);
    if (read->faults->len > 0)
        return false;
    for (size_t i = 0; i < read->items->len; i++) {
        const struct file_row *row = items_row(read->items, i);
        if (kind->show(row))
            *result = text_of("%s%s/%s=%s ", *result, row->sku, row->warehouse, kind->show(row));
    }
    for (size_t i = 0; i < read->notes->len; i++)
        *result = text_of("%s#%zu ", *result, NOTE_AT(read->notes, i)->line);
    return true;
}

void expect_file(const struct file_kind *kind, const struct file *file)
{
    const char *result = NULL;
    read_file(kind, file, &result);
    expect_text(file->name, result, file->expected);
}

void expect_file_refused(const struct file_kind *kind, const struct file *file)
{
    const char *result = NULL;
    cr_expect(!read_file(kind, file, &result) && strstr(result, file->expected), "%s: %s",
              file->name, result);
}
