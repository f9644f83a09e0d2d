#include "runtime/foreign_call.h"

#include "runtime/checkpoint/archive.h"
#include "runtime/value.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

struct Foreign {
    Call call;
    UdopHost host;
    const ForeignSpecification *specification;
    const UdopDefinition *definition;
    Arena arena;   // Lasts for the run.
    Arena scratch; // Holds a diverted row's parts until it is submitted.
    void **drafts; // For each output, the row being made.
    const void *input;
    uint32_t port;
    Buffer items;
    bool begun;
    bool (*receive)(void *receiver, const void *row);
    void *receiver;
    Buffer *saving; // Each is NULL but during its callback.
    Text *loading;
};

void call_fail_list(Udop *udop, const char *format, va_list arguments) {
    Call *call = (Call *)udop;
    if (call->failed) return;
    call->failed = true;
    context_fail_format(call->context, "%s: %s", call->name,
                        arena_format_list(call->context->arena, format, arguments));
}

void call_fail(Udop *udop, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    call_fail_list(udop, format, arguments);
    va_end(arguments);
}

static const char *host_setting(Udop *udop, const char *name) {
    const ForeignSpecification *specification = ((Foreign *)udop)->specification;
    for (uint32_t i = 0; name && i < specification->setting_count; i++)
        if (strcmp(specification->settings[i].name, name) == 0) return specification->settings[i].value;
    return NULL;
}

static UdopValue host_input(Udop *udop) {
    const Foreign *foreign = (Foreign *)udop;
    if (!foreign->input) call_fail(udop, "there is no input row outside the row callback");
    if (foreign->call.failed) return (UdopValue){.udop = udop};
    return (UdopValue){.udop = udop,
                       .type = foreign->specification->inputs[foreign->port],
                       .address = (void *)foreign->input,
                       .name = "the input row",
                       .call = foreign->call.number};
}

static bool check_port(Udop *udop, unsigned port) {
    uint32_t count = ((Foreign *)udop)->specification->output_count;
    if (port >= count) call_fail(udop, "there is no output port %u; the operator has %u, counted from 0", port, count);
    return !((Call *)udop)->failed;
}

static UdopValue host_output(Udop *udop, unsigned port) {
    const Foreign *foreign = (Foreign *)udop;
    if (!check_port(udop, port)) return (UdopValue){.udop = udop};
    return (UdopValue){.udop = udop,
                       .type = foreign->specification->outputs[port],
                       .address = foreign->drafts[port],
                       .name = "the output row",
                       .call = foreign->call.number,
                       .flags = VALUE_WRITABLE | port << VALUE_PORT_SHIFT};
}

static void add_item(Foreign *foreign, uint32_t port, const void *row) {
    buffer_append(&foreign->items, (Text){(const char *)&(ForeignItem){port, row}, sizeof(ForeignItem)});
}

static bool host_submit(Udop *udop, unsigned port) {
    Foreign *foreign = (Foreign *)udop;
    if (!check_port(udop, port)) return false;
    const Type *type = foreign->specification->outputs[port];
    void *draft = foreign->drafts[port];
    bool going = true;
    value_share(type, draft);
    if (foreign->receive) {
        going = foreign->receive(foreign->receiver, draft);
        arena_reset(&foreign->scratch);
    } else {
        add_item(foreign, port, arena_copy(foreign->call.rows, draft, type->size));
    }
    memset(draft, 0, type->size);
    foreign->call.submits[port]++;
    return going;
}

static void host_punctuate(Udop *udop, unsigned port) {
    Foreign *foreign = (Foreign *)udop;
    if (foreign->receive) call_fail(udop, "a source cannot send punctuation");
    if (check_port(udop, port)) add_item(foreign, port, NULL);
}

static void host_save(Udop *udop, const void *bytes, size_t size) {
    const Foreign *foreign = (Foreign *)udop;
    if (!foreign->saving)
        call_fail(udop, "udop_save is only for the save callback");
    else
        buffer_append(foreign->saving, (Text){bytes, size});
}

static bool host_load(Udop *udop, void *bytes, size_t size) {
    const Foreign *foreign = (Foreign *)udop;
    Text taken = {0};
    if (!foreign->loading)
        call_fail(udop, "udop_load is only for the load callback");
    else if (!take_bytes(foreign->loading, size, &taken))
        call_fail(udop, "it loads more bytes than it saved");
    if (size) memset(bytes, 0, size);
    if (taken.length && !foreign->call.failed) memcpy(bytes, taken.bytes, size);
    return !foreign->call.failed;
}

Foreign *foreign_create(const ForeignSpecification *specification) {
    Foreign *foreign = memory_zeroed(1, sizeof *foreign);
    foreign->specification = specification;
    foreign->definition = specification->definition;
    foreign->host = (UdopHost){.setting = host_setting,
                               .fail = call_fail_list,
                               .input = host_input,
                               .output = host_output,
                               .submit = host_submit,
                               .punctuate = host_punctuate,
                               .save = host_save,
                               .load = host_load};
    host_add_values(&foreign->host);
    foreign->call = (Call){
        .udop = {&foreign->host, NULL, specification->input_count, specification->output_count},
        .name = specification->name,
        .submits = ARENA_ARRAY(&foreign->arena, uint64_t, specification->output_count),
    };
    foreign->drafts = ARENA_ARRAY(&foreign->arena, void *, specification->output_count);
    for (uint32_t i = 0; i < specification->output_count; i++)
        foreign->drafts[i] = arena_zeroed(&foreign->arena, specification->outputs[i]->size);
    return foreign;
}

void foreign_divert(Foreign *foreign, bool (*receive)(void *receiver, const void *row), void *receiver) {
    foreign->receive = receive;
    foreign->receiver = receiver;
}

static void begin(Foreign *foreign) {
    Udop *udop = &foreign->call.udop;
    const UdopDefinition *definition = foreign->definition;
    bool is_source = foreign->specification->input_count == 0;
    if (definition->version != HIRUNDO_UDOP_VERSION)
        call_fail(udop, "it was written for version %u of hirundo_udop.h, and this is version %d", definition->version,
                  HIRUNDO_UDOP_VERSION);
    else if (is_source ? !definition->produce : !definition->row)
        call_fail(udop, is_source ? "it has no inputs, so it needs a produce callback"
                                  : "it has an input, so it needs a row callback");
    if (foreign->call.failed) return;
    udop->state = memory_zeroed(1, definition->state_size);
    foreign->begun = true;
}

// False if a source has no more.
static bool dispatch(Foreign *foreign, ForeignEvent event) {
    Udop *udop = &foreign->call.udop;
    const UdopDefinition *definition = foreign->definition;
    if (event == FOREIGN_START && definition->start) definition->start(udop);
    if (event == FOREIGN_ROW) definition->row(udop, foreign->port);
    if (event == FOREIGN_PUNCTUATION && definition->punctuation) definition->punctuation(udop, foreign->port);
    if (event == FOREIGN_END && definition->finish) definition->finish(udop);
    if (event == FOREIGN_SAVE && definition->save) definition->save(udop);
    if (event == FOREIGN_LOAD && definition->load) definition->load(udop);
    if (event == FOREIGN_LOAD && foreign->loading->length) call_fail(udop, "it loads fewer bytes than it saved");
    if (event >= FOREIGN_SAVE && foreign->items.length) call_fail(udop, "it cannot submit while it saves or loads");
    return event != FOREIGN_PRODUCE || definition->produce(udop);
}

bool foreign_fire(Foreign *foreign, Context *context, ForeignEvent event, uint32_t port, const void *row,
                  ForeignResult *result) {
    Call *call = &foreign->call;
    call->context = context;
    call->rows = foreign->receive ? &foreign->scratch : context->arena;
    call->number++;
    call->failed = false;
    foreign->input = event == FOREIGN_ROW ? row : NULL;
    foreign->port = port;
    foreign->items.length = 0;
    arena_reset(&foreign->scratch);
    for (uint32_t i = 0; i < foreign->specification->output_count; i++)
        memset(foreign->drafts[i], 0, foreign->specification->outputs[i]->size);

    if (!foreign->begun) begin(foreign);
    bool more = !call->failed && dispatch(foreign, event), succeeded = !call->failed;
    call->failed = true;
    *result = (ForeignResult){.items = (const void *)foreign->items.bytes,
                              .count = (uint32_t)(foreign->items.length / sizeof(ForeignItem)),
                              .exhausted = !more};
    return succeeded;
}

bool foreign_can_save(const ForeignSpecification *specification) {
    const UdopDefinition *definition = specification->definition;
    return definition->save || definition->load ? definition->save && definition->load : definition->state_size == 0;
}

bool foreign_save(Foreign *foreign, Context *context, Buffer *out) {
    foreign->saving = out;
    bool saved = foreign_fire(foreign, context, FOREIGN_SAVE, 0, NULL, &(ForeignResult){0});
    foreign->saving = NULL;
    return saved;
}

bool foreign_load(Foreign *foreign, Context *context, Text saved) {
    foreign->loading = &saved;
    bool loaded = foreign_fire(foreign, context, FOREIGN_LOAD, 0, NULL, &(ForeignResult){0});
    foreign->loading = NULL;
    return loaded;
}

void foreign_free(Foreign *foreign) {
    if (!foreign) return;
    foreign->call.failed = true;
    if (foreign->begun && foreign->definition->release) foreign->definition->release(&foreign->call.udop);
    free(foreign->call.udop.state);
    buffer_free(&foreign->items);
    arena_free(&foreign->scratch);
    arena_free(&foreign->arena);
    free(foreign);
}
