// Reads and sets values for the user's C. Every function first checks its value, and after a failure does nothing.
#include "runtime/foreign_call.h"

#include "runtime/scalars.h"
#include "support/diagnostics.h"

#include <inttypes.h>
#include <string.h>

typedef enum Access { ACCESS_READ, ACCESS_WRITE } Access;

// The kinds of value that one function takes.
typedef struct Family {
    unsigned kinds;
    const char *name;
} Family;

static const Family booleans = {1U << TYPE_BOOL, "a boolean"},
                    integers = {1U << TYPE_SIGNED | 1U << TYPE_UNSIGNED | 1U << TYPE_TIME, "an integer"},
                    reals = {1U << TYPE_FLOAT, "a float"}, texts = {1U << TYPE_TEXT | 1U << TYPE_BYTES, "text"},
                    records = {1U << TYPE_RECORD, "a row"}, lists = {1U << TYPE_LIST, "a list"},
                    sequences = {1U << TYPE_RECORD | 1U << TYPE_LIST | 1U << TYPE_ARRAY, "a row or a list"};

static const char *kind_name(const Type *type) {
    const Family *const families[] = {&booleans, &integers, &reals, &texts, &records, &lists};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (families[i]->kinds >> type->kind & 1) return families[i]->name;
    return "of a type that only udop_copy takes";
}

static Call *call_of(UdopValue value) { return (Call *)value.udop; }

static uint64_t submits_of(UdopValue value) { return call_of(value)->submits[value.flags >> VALUE_PORT_SHIFT]; }

static bool is_usable(UdopValue value, Access access) {
    const Call *call = call_of(value);
    if (call->failed) return false;
    if (value.call != call->number)
        call_fail(value.udop, "a value was kept from an earlier callback");
    else if (value.flags & VALUE_IN_LIST && value.row != submits_of(value))
        call_fail(value.udop, "an item of %s was used after its row was submitted", value.name);
    else if (access == ACCESS_WRITE && !(value.flags & VALUE_WRITABLE))
        call_fail(value.udop, "%s belongs to the input, and cannot be set", value.name);
    return !call->failed;
}

static bool *presence_of(const Type *optional, void *address) { return (bool *)address + optional->element->size; }

// The type of the value, through any optional; or NULL after a failure.
static const Type *reach(UdopValue value, const Family *family, Access access) {
    if (!is_usable(value, access)) return NULL;
    const Type *type = value.type;
    for (; type->kind == TYPE_OPTIONAL; type = type->element) {
        if (access == ACCESS_WRITE) *presence_of(type, value.address) = true;
        if (!*presence_of(type, value.address)) call_fail(value.udop, "%s is absent", value.name);
    }
    if (!(family->kinds >> type->kind & 1))
        call_fail(value.udop, "%s is %s, and was %s as %s", value.name, kind_name(type),
                  access == ACCESS_WRITE ? "set" : "used", family->name);
    return call_of(value)->failed ? NULL : type;
}

// Going into an output's part is the first step of setting it.
static Access access_to_parts(UdopValue value) { return value.flags & VALUE_WRITABLE ? ACCESS_WRITE : ACCESS_READ; }

static UdopValue part_of(UdopValue whole, const Type *type, void *base, size_t offset) {
    whole.type = type;
    whole.address = (char *)base + offset;
    return whole;
}

static UdopValue field_of(UdopValue record, const Field *field) {
    record.name = field->name;
    return part_of(record, field->type, record.address, field->offset);
}

static UdopValue host_field(UdopValue record, const char *name) {
    const Type *type = reach(record, &records, access_to_parts(record));
    if (!type) return record;
    Suggestion suggestion = {.wanted = name ? name : ""};
    for (uint32_t i = 0; i < type->count; i++)
        if (strcmp(type->fields[i].name, suggestion.wanted) == 0) return field_of(record, &type->fields[i]);
    for (uint32_t i = 0; i < type->count; i++) suggestion_offer(&suggestion, type->fields[i].name);
    if (suggestion.best)
        call_fail(record.udop, "%s has no attribute \"%s\"; did you mean \"%s\"?", record.name, name, suggestion.best);
    call_fail(record.udop, "%s has no attribute \"%s\"", record.name, suggestion.wanted);
    return record;
}

static size_t count_of(const Type *type, const void *address) {
    return type->kind == TYPE_LIST ? ((const List *)address)->count : type->count;
}

static size_t host_count(UdopValue value) {
    const Type *type = reach(value, &sequences, ACCESS_READ);
    return type ? count_of(type, value.address) : 0;
}

static UdopValue list_item(UdopValue list, const Type *element, size_t index) {
    if (list.flags & VALUE_WRITABLE) {
        list.flags |= VALUE_IN_LIST;
        list.row = submits_of(list);
    }
    return part_of(list, element, ((List *)list.address)->items, index * element->size);
}

static UdopValue host_at(UdopValue value, size_t index) {
    const Type *type = reach(value, &sequences, access_to_parts(value));
    if (!type) return value;
    size_t count = count_of(type, value.address);
    if (index >= count) {
        call_fail(value.udop, "%s has no item %zu; it has %zu, counted from 0", value.name, index, count);
        return value;
    }
    if (type->kind == TYPE_RECORD) return field_of(value, &type->fields[index]);
    if (type->kind == TYPE_ARRAY) return part_of(value, type->element, value.address, index * type->element->size);
    if (value.flags & VALUE_WRITABLE) list_reserve(call_of(value)->rows, value.address, type->element, (uint32_t)count);
    return list_item(value, type->element, index);
}

static UdopValue host_append(UdopValue value) {
    const Type *type = reach(value, &lists, ACCESS_WRITE);
    List *list = value.address;
    if (type && list->count >= CONTAINER_ITEMS_MAX) call_fail(value.udop, REASON_TOO_LARGE);
    if (!type || call_of(value)->failed) return value;
    list_reserve(call_of(value)->rows, list, type->element, list->count + 1);
    UdopValue item = list_item(value, type->element, list->count++);
    memset(item.address, 0, type->element->size);
    return item;
}

static bool host_present(UdopValue value) {
    const Type *type = value.type;
    return is_usable(value, ACCESS_READ) && (type->kind != TYPE_OPTIONAL || *presence_of(type, value.address));
}

static bool host_boolean(UdopValue value) { return reach(value, &booleans, ACCESS_READ) && *(bool *)value.address; }

static int64_t host_integer(UdopValue value) {
    const Type *type = reach(value, &integers, ACCESS_READ);
    Int128 number = type ? integer_load(type, value.address) : 0;
    if (number <= INT64_MAX) return (int64_t)number;
    call_fail(value.udop, "%s is %" PRIu64 ", which does not fit an int64_t", value.name, (uint64_t)number);
    return 0;
}

static double host_real(UdopValue value) {
    const Type *type = reach(value, &reals, ACCESS_READ);
    if (!type) return 0;
    return type->size == sizeof(float) ? (double)*(float *)value.address : *(double *)value.address;
}

static UdopText host_text(UdopValue value) {
    if (!reach(value, &texts, ACCESS_READ)) return (UdopText){"", 0};
    Text text = *(Text *)value.address;
    return (UdopText){arena_string(call_of(value)->context->arena, text), text.length};
}

static void host_set_boolean(UdopValue value, bool truth) {
    if (reach(value, &booleans, ACCESS_WRITE)) *(bool *)value.address = truth;
}

static void host_set_integer(UdopValue value, int64_t number) {
    const Type *type = reach(value, &integers, ACCESS_WRITE);
    if (type && integer_fits(type, number))
        integer_store(type, value.address, number);
    else if (type)
        call_fail(value.udop, "%" PRId64 " does not fit %s", number, value.name);
}

static void host_set_real(UdopValue value, double number) {
    const Type *type = reach(value, &reals, ACCESS_WRITE);
    if (type && type->size == sizeof(float))
        *(float *)value.address = (float)number;
    else if (type)
        *(double *)value.address = number;
}

static void host_set_text(UdopValue value, const char *bytes, size_t length) {
    if (!reach(value, &texts, ACCESS_WRITE)) return;
    if (length > TEXT_BYTES_MAX || (length && !bytes))
        call_fail(value.udop, "%s was set to %s", value.name, bytes ? "a text of more than 1 GiB" : "a null pointer");
    else
        *(Text *)value.address = arena_text(call_of(value)->rows, (Text){bytes, length});
}

static void host_copy(UdopValue to, UdopValue from) {
    if (from.udop != to.udop) call_fail(to.udop, "a value belongs to another operator");
    if (!is_usable(to, ACCESS_WRITE) || !is_usable(from, ACCESS_READ)) return;
    const Type *type = to.type;
    if (type != from.type) {
        call_fail(to.udop, "%s cannot be copied to %s, since their types differ", from.name, to.name);
        return;
    }
    // The copy gets storage of its own, so that setting an item of one list leaves the other alone.
    Arena *arena = call_of(to)->rows;
    void *copy = arena_copy(arena, from.address, type->size);
    value_relocate(arena, type, copy);
    memcpy(to.address, copy, type->size);
}

void host_add_values(UdopHost *host) {
    host->field = host_field;
    host->at = host_at;
    host->count = host_count;
    host->append = host_append;
    host->present = host_present;
    host->boolean = host_boolean;
    host->integer = host_integer;
    host->real = host_real;
    host->text = host_text;
    host->set_boolean = host_set_boolean;
    host->set_integer = host_set_integer;
    host->set_real = host_set_real;
    host->set_text = host_set_text;
    host->copy = host_copy;
}
