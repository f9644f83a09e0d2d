// The raw format: each field's bytes, little-endian, with nothing between fields or rows.
#include "io/formats.h"
#include "runtime/containers.h"
#include "runtime/scalars.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw fields are copied as they lie in memory");

const Type *raw_list_item(const Type *row) {
    const Type *item = row->count == 1 && row->fields[0].type->kind == TYPE_LIST ? row->fields[0].type->element : NULL;
    return item && (type_is_integer(item) || item->kind == TYPE_FLOAT) ? item : NULL;
}

size_t raw_row_size(const EndpointSettings *settings) {
    const Type *row = settings->row;
    if (raw_list_item(row)) return (size_t)raw_list_item(row)->size * settings->items;
    size_t size = 0;
    for (uint32_t i = 0; i < row->count; i++) size += row->fields[i].type->size;
    return size;
}

static bool read_field(Context *context, const Field *field, const char *bytes, void *value) {
    const Type *type = field->type;
    if (type->kind == TYPE_BOOL && (unsigned char)*bytes > 1)
        return context_fail_format(context, "column \"%s\": the byte %u is not a boolean, which is 0 or 1", field->name,
                                   (unsigned char)*bytes);
    memcpy(value, bytes, type->size);
    if (type->kind == TYPE_DECIMAL && !integer_fits(type, integer_load(type, value)))
        return context_fail_format(context, "column \"%s\": the number has more than %u digits", field->name,
                                   type->precision);
    return true;
}

static bool read_list(Context *context, const Type *item, Text bytes, List *list) {
    if (bytes.length % item->size)
        return context_fail_format(context, "the input ends after %zu of an item's %u bytes", bytes.length % item->size,
                                   item->size);
    list_reserve(context->arena, list, item, (uint32_t)(bytes.length / item->size));
    list->count = (uint32_t)(bytes.length / item->size);
    memcpy(list->items, bytes.bytes, bytes.length);
    return true;
}

bool raw_decode(const Layout *layout, Context *context, Text *rest, void *row) {
    size_t size = layout->framing.row_size, length = rest->length < size ? rest->length : size;
    const char *bytes = rest->bytes;
    *rest = text_after(*rest, length);
    const Type *item = raw_list_item(layout->settings->row);
    if (item) return read_list(context, item, (Text){bytes, length}, row);
    if (length < size)
        return context_fail_format(context, "the input ends after %zu of a row's %zu bytes", length, size);
    const Type *type = layout->settings->row;
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = &type->fields[i];
        if (field_is_used(layout->settings, i) && !read_field(context, field, bytes, (char *)row + field->offset))
            return false;
        bytes += field->type->size;
    }
    return true;
}

// The sign and payload of a NaN depend on how the arithmetic was compiled, so all are written alike.
static const void *settled(const Type *type, const void *value) {
    static const double wide = NAN;
    static const float narrow = NAN;
    if (type->kind != TYPE_FLOAT) return value;
    if (type->size == sizeof wide) return isnan(*(const double *)value) ? &wide : value;
    return isnan(*(const float *)value) ? &narrow : value;
}

void raw_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    (void)context, (void)kind;
    const Type *type = sink->settings->row;
    for (const Field *field = type->fields; field < type->fields + type->count; field++)
        buffer_append(out, (Text){settled(field->type, (const char *)row + field->offset), field->type->size});
}
