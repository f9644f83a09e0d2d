// Aggregates over `session` windows. Each key maps to the root of a treap of its open sessions, which lie in one pool.
// A session is at least a gap long, so a row overlaps at most two.
#include "codegen/subtotals.h"
#include "runtime/event_windows.h"

#include <assert.h>
#include <inttypes.h>

typedef struct Sessioned {
    Instance *instance;
    Subtotals subtotals;
    const Type *record; // A Session, and then an entry of subtotals_by_key.
    Groups roots;
} Sessioned;

static const Type *session_type(Module *module, const Subtotals *subtotals) {
    Field fields[] = {{.name = "start", .type = &type_i64},
                      {.name = "end", .type = &type_i64},
                      {.name = "first", .type = &type_i64},
                      {.name = "earlier", .type = &type_u32},
                      {.name = "later", .type = &type_u32},
                      {.name = "absorbed", .type = &type_bool},
                      {.name = "entry", .type = subtotals_by_key(subtotals, NULL).type->entry}};
    const Type *record = type_record(&module->types, fields, COUNT_OF(fields));
    assert(record->fields[record->count - 1].offset == sizeof(Session));
    return record;
}

static void declare(Sessioned *sessioned) {
    Module *module = sessioned->instance->module;
    const Aggregate *aggregate = sessioned->instance->node->aggregate;
    sessioned->subtotals = subtotals_plan(module, aggregate);
    sessioned->record = session_type(module, &sessioned->subtotals);
    Field fields[] = {{.name = "pool", .type = type_list(&module->types, sessioned->record)},
                      {.name = "ends", .type = type_ring(&module->types, bounds_type(module))},
                      {.name = "free", .type = &type_u32}};
    const Type *sessions = type_record(&module->types, fields, COUNT_OF(fields));
    assert(sessions->size == sizeof(Sessions));
    FieldList state = {0};
    add_field(module, &state, "sessions", sessions);
    subtotals_state_fields(module, &state);
    sessioned->roots =
        groups_indexed(sessioned->instance, groups_declare(module, &state, "roots", aggregate->keys, &type_u32));
    instance_set_state(sessioned->instance, record_of(module, state));
}

static void print_names(Body *body, const Sessioned *sessioned) {
    print(body->out, "typedef %s Record;\nSessions *sessions = (Sessions *)&state->sessions_;",
          c_type(body->module, sessioned->record));
}

// join(turn, stamp, root, session, next) copies the smaller subtotal into the larger.
static void print_join_sessions(const Sessioned *sessioned) {
    Instance *instance = sessioned->instance;
    Body body = open_function(instance, "join", ", uint32_t *root, Session *session, Session *next");
    print_names(&body, sessioned);
    print(body.out,
          "sessions_unlink(sessions, sizeof(Record), root, next);\nnext->absorbed = true;\nsession->end = next->end;\n"
          "if (next->first < session->first) session->first = next->first;\n"
          "Record *kept = (Record *)session, *lost = (Record *)next;\n%s other = lost->entry_.value_;\n"
          "if (other.count_ > kept->entry_.value_.count_) {\nother = kept->entry_.value_;\n"
          "kept->entry_.value_ = lost->entry_.value_;\n}\n"
          "__builtin_memset(&lost->entry_, 0, sizeof lost->entry_);\n%s;",
          c_type(body.module, sessioned->subtotals.type), c_absorb(instance, "absorb", "kept->entry_.value_", "other"));
    close_function(&body);
}

static void print_opening(Body *body, const Sessioned *sessioned) {
    Module *module = body->module;
    print(body->out, "if (end <= %s) {", c_progress(sessioned->instance, 0));
    print_late(body);
    print(body->out, "return true;\n}");
    print_add_if_missing(body, sessioned->roots);
    print(body->out,
          "session = sessions_open(turn, sessions, %s, &entry->value_, (Bounds){end, time});\n"
          "session->first = state->arrivals_;\n((Record *)session)->entry_.key_ = entry->key_;",
          c_descriptor(module, sessioned->record));
}

static void print_row(const Sessioned *sessioned) {
    const Aggregate *aggregate = sessioned->instance->node->aggregate;
    const Policy *policy = &aggregate->window.size;
    Body body = open_keyed_row(sessioned->instance, 0, aggregate->scope, aggregate->keys);
    print(body.out, "int64_t end, time = %s;", print_value(&body, policy->measure));
    print_folds_sample(&body, &sessioned->subtotals.folds);
    print_check(&body, policy->measure->span,
                C(body.module, "__builtin_add_overflow(time, %" PRId64 ", &end)", policy->amount),
                "REASON_WINDOW_BOUNDS");
    print_names(&body, sessioned);
    print_find(&body, sessioned->roots, "key");
    print(body.out, "Session *session = sessions_after(sessions, sizeof(Record), entry ? entry->value_ : 0, time);\n"
                    "if (!session || session->start >= end) {");
    print_opening(&body, sessioned);
    print(body.out,
          "} else if (end > session->end) {\n"
          "Session *next = sessions_after(sessions, sizeof(Record), entry->value_, session->end);\n"
          "session->end = end;\nif (UNLIKELY(next && next->start < end)) %s;\n}\n"
          "if (time < session->start) session->start = time;\n%s *group = &((Record *)session)->entry_.value_;",
          c_call(body.instance, "join", ", &entry->value_, session, next"),
          c_type(body.module, sessioned->subtotals.type));
    print_subtotal_add(&body, &sessioned->subtotals);
    close_function(&body);
}

static void print_close(const Sessioned *sessioned) {
    Body body = open_function(sessioned->instance, "close", ", int64_t now");
    print_names(&body, sessioned);
    print(body.out, "if (!bounds_are_due(&sessions->ends, now)) return true;\n"
                    "List due = sessions_take_due(turn, sessions, sizeof(Record), now);\n"
                    "for (uint32_t index = 0; index < due.count; index++) {\n"
                    "Session *session = ((Session **)due.items)[index];\nRecord *record = (Record *)session;\n"
                    "state->start_ = session->start;\nstate->end_ = session->end;");
    const char *folded = print_folding(&body, &sessioned->subtotals, "record->entry_");
    print(body.out, "if (!%s) return false;", c_call(body.instance, "yield", C(body.module, ", %s", folded)));
    print_find(&body, sessioned->roots, "record->entry_.key_");
    print(body.out,
          "sessions_unlink(sessions, sizeof(Record), &entry->value_, session);\n"
          "if (!entry->value_) map_remove_entry(&%s, entry);\nsessions_release(sessions, sizeof(Record), session);\n}",
          sessioned->roots.place);
    close_function(&body);
}

void print_session_aggregate(Instance *instance) {
    Sessioned sessioned = {.instance = instance};
    declare(&sessioned);
    print_subtotals_yield(instance, &sessioned.subtotals, false);
    print_absorb(instance, &sessioned.subtotals, "absorb", true);
    print_join_sessions(&sessioned);
    print_row(&sessioned);
    print_expectation(instance, 0, sessioned.roots, instance->node->aggregate->scope, instance->node->aggregate->keys,
                      NULL);
    print_close(&sessioned);
    print_closing_events(instance);
}
