// Aggregates over `span` and `hop` windows. A row is folded into one pane, however many windows it has.
//
// A partial keeps panes for its own block. It sends each on as it opens it, and goes on filling it until the block's
// own progress reaches the pane's end; the final, a later stage, finds it complete. All that time the true progress
// is either short of that end or stands still, so the pane's rows have the same open windows, or are all late.
#include "analysis/flow.h"
#include "codegen/tracks.h"
#include "runtime/event_windows.h"

#include <assert.h>
#include <inttypes.h>

typedef struct Paned {
    Instance *instance;
    const Aggregate *aggregate;
    Subtotals subtotals;
    Groups groups;    // Of the current pane.
    const Type *open; // See Panes.
    Tracks tracks;    // If windows overlap, and this is no partial.
    bool is_partial;
} Paned;

#define PANES "Panes *panes = (Panes *)&state->panes_;"

static const Type *boxed_pane_type(Module *module, const Subtotals *subtotals) {
    Field fields[] = {{.name = "bounds", .type = bounds_type(module)},
                      {.name = "groups", .type = subtotals_by_key(subtotals, NULL).type},
                      {.name = "ticks", .type = type_list(&module->types, &type_u32)}};
    const Type *pane = type_record(&module->types, fields, COUNT_OF(fields));
    assert(pane->size == sizeof(Pane));
    return type_list(&module->types, pane);
}

static const Type *panes_type(Module *module, const Type *open) {
    Field fields[] = {{.name = "low", .type = &type_i64},
                      {.name = "width", .type = &type_u64},
                      {.name = "current", .type = &type_u64},
                      {.name = "open", .type = open},
                      {.name = "order", .type = type_ring(&module->types, open->key)},
                      {.name = "spare", .type = open->element}};
    const Type *panes = type_record(&module->types, fields, COUNT_OF(fields));
    assert(panes->size == sizeof(Panes));
    return panes;
}

const Type *pane_summary_type(Module *module, const Aggregate *aggregate) {
    Subtotals subtotals = subtotals_plan(module, aggregate);
    return boxed_pane_type(module, &subtotals);
}

static void declare(Paned *paned) {
    Module *module = paned->instance->module;
    paned->subtotals = subtotals_plan(module, paned->aggregate);
    paned->groups = groups_indexed(paned->instance,
                                   subtotals_by_key(&paned->subtotals, "((Panes *)&state->panes_)->current->groups"));
    paned->open = type_map(&module->types, bounds_type(module), boxed_pane_type(module, &paned->subtotals));
    FieldList state = {0};
    add_field(module, &state, "panes", panes_type(module, paned->open));
    subtotals_state_fields(module, &state);
    add_field(module, &state, "shift", &type_i64); // The rows that summaries of earlier blocks held.
    if (paned->subtotals.numbered && !paned->is_partial)
        paned->tracks = tracks_declare(&paned->subtotals, instance_algorithms(paned->instance)->window, &state);
    instance_set_state(paned->instance, record_of(module, state));
}

// A call of panes_enter or panes_enter_at.
static const char *c_enter(const Paned *paned, const char *function, const char *where) {
    Module *module = paned->instance->module;
    const Policy *policy = &paned->aggregate->window.size;
    return C(module, "%s(turn, panes, %s, (Hop){%" PRId64 ", %" PRId64 ", %s}, %s)", function,
             c_descriptor(module, paned->open), policy->step, policy->amount, c_progress(paned->instance, 0), where);
}

// Makes the row's pane the current one, or returns.
static void print_placing(Body *body, const Paned *paned) {
    const Policy *policy = &paned->aggregate->window.size;
    if (policy->kind == POLICY_SPAN) {
        print(
            body->out,
            "if (UNLIKELY(!panes->width || panes->current->bounds.start != time || panes->current->bounds.end != end)) {\n"
            "Placing placing = %s;",
            c_enter(paned, "panes_enter", "(Bounds){end, time}"));
    } else {
        print(body->out,
              "if (UNLIKELY((uint64_t)time - (uint64_t)panes->low >= panes->width)) {\nPlacing placing = %s;\n"
              "if (placing == PLACING_NOWHERE) return true;",
              c_enter(paned, "panes_enter_at", "time"));
        print_check(body, policy->measure->span, "placing == PLACING_OVERFLOW", "REASON_WINDOW_BOUNDS");
    }
    print(body->out, "if (placing == PLACING_LATE) {");
    print_late(body);
    print(body->out, "return true;\n}");
    if (paned->is_partial) {
        print(body->out, "if (placing == PLACING_NEW) {");
        print_emit_from(body, 0, "&(List){panes->current, 1, 0}");
        print(body->out, "}");
    }
    print(body->out, "}");
}

static void print_row(const Paned *paned) {
    const Aggregate *aggregate = paned->aggregate;
    const Policy *policy = &aggregate->window.size;
    Body body = open_row(paned->instance, 0);
    if (paned->is_partial) print(body.out, "stamp = turn_number(turn, stamp);");
    body_start(&body, aggregate->scope, (StatementList){0});
    print_binding(&body, aggregate->scope.items[0], "*row");
    print_tuple(&body, aggregate->keys, "key");
    print(body.out, "int64_t time = %s;", print_value(&body, policy->measure));
    if (policy->end) print(body.out, "int64_t end = %s;", print_value(&body, policy->end));
    print_folds_sample(&body, &paned->subtotals.folds);
    print(body.out, PANES);
    print_placing(&body, paned);
    if (paned->is_partial)
        print(body.out, "pane_note_tick(turn, panes->current, %s, stamp_tick(stamp));",
              c_descriptor(body.module, &type_u32));
    print_find_or_add(&body, paned->groups);
    print_subtotal_add(&body, &paned->subtotals);
    close_function(&body);
    Instance *instance = paned->instance;
    print_expectation(instance, 0, paned->groups, aggregate->scope, aggregate->keys, NULL);
    if (instance->looks_ahead[0])
        instance->looks_ahead[0] = C(body.module, "state->panes_.width_ && %s", instance->looks_ahead[0]);
}

// Opens a loop with `name` as each entry of `pane`, from which none is ever removed.
static void print_each_entry(Body *body, const Paned *paned, const char *name) {
    const char *entry = c_type(body->module, paned->groups.type->entry);
    print(
        body->out,
        "for (uint32_t index = 0; index < pane->groups.used; index++) {\n%s *%s = (%s *)pane->groups.entries + index;",
        entry, name, entry);
}

// A partial's groups, and the rows that their keys point into, are as likely as not in another core's cache.
static void print_parts_ahead(Body *body, const Paned *paned) {
    enum { PART_AHEAD = 32, TEXT_AHEAD = 16 };
    const Type *key = paned->groups.type->key;
    print(
        body->out,
        "if (index + %d < pane->groups.used) {\nfor (size_t at = 0; at < sizeof *part; at += 64) __builtin_prefetch((const char *)(part + %d) + at);\n}",
        PART_AHEAD, PART_AHEAD);
    for (uint32_t i = 0; i < key->count; i++) {
        const Type *type = key->fields[i].type;
        if (type_is_textual(type->kind == TYPE_OPTIONAL ? type->element : type))
            print(body->out,
                  "if (index + %d < pane->groups.used) text_expect(*(const Text *)&part[%d].key_.v%u_, false);",
                  TEXT_AHEAD, TEXT_AHEAD, i);
    }
}

static void print_summary_row(const Paned *paned) {
    Body body = open_row(paned->instance, 0);
    print(body.out,
          PANES "\nconst Pane *pane = row->items;\nstate->arrivals_ += pane->ticks.count;\n"
                "if (%s == PLACING_LATE) {\nfor (uint32_t i = 0; i < pane->ticks.count; i++) {\n"
                "stamp = stamp_at(((const uint32_t *)pane->ticks.items)[i]);",
          c_enter(paned, "panes_enter", "pane->bounds"));
    print_late(&body);
    print(body.out, "}\nreturn true;\n}");
    print_each_entry(&body, paned, "part");
    print_parts_ahead(&body, paned);
    print(body.out, "map_expect_merge(&panes->current->groups, sizeof *part, &pane->groups, sizeof *part, index);");
    print_find_or_add_like(&body, paned->groups, "part");
    print(body.out, "%s;\n}", c_call(body.instance, "absorb", ", group, &part->value_, state->shift_"));
    close_function(&body);
}

// Opens a loop that closes each `pane` that ends by this time.
static void print_each_due(Body *body, const char *time) {
    print(body->out, "while (bounds_are_due(&panes->order, %s)) {\nPane *pane = panes_take(turn, panes);", time);
}

static void print_recycling(Body *body, const Paned *paned) {
    print(body->out, "}\npanes_recycle(panes, %s, pane);\n}", c_descriptor(body->module, paned->groups.type));
}

static void print_separate_closing(Body *body, const Paned *paned) {
    print_each_due(body, "now");
    print(body->out, "state->start_ = pane->bounds.start;\nstate->end_ = pane->bounds.end;");
    print_each_entry(body, paned, "entry");
    print(body->out, "if (!%s) return false;", c_call(body->instance, "yield", ", entry"));
    print_recycling(body, paned);
}

// While there are tracks the next window has rows. Without any, time jumps to the first pane.
static void print_overlapping_closing(Body *body, const Paned *paned) {
    const Policy *policy = &paned->aggregate->window.size;
    const char *tracks = paned->tracks.all.place;
    print(body->out,
          "while (%s.count || panes->order.count) {\n"
          "int64_t end = %s.count ? state->end_ + %" PRId64 " : bounds_first_end(&panes->order);\n"
          "if (end > now) break;\nstate->end_ = end;\nstate->start_ = end - %" PRId64 ";",
          tracks, tracks, policy->step, policy->amount);
    print_each_due(body, "end");
    print_each_entry(body, paned, "entry");
    print(body->out, "map_expect_merge(&%s, %u, &pane->groups, sizeof *entry, index);", tracks,
          paned->tracks.all.type->entry->size);
    print(body->out, "%s;", c_call(body->instance, "seal", ", pane->bounds.start, entry"));
    print_recycling(body, paned);
    print(body->out, "if (!%s) return false;\n}", c_call(body->instance, "sweep", ""));
}

static void print_closing(const Paned *paned) {
    Instance *instance = paned->instance;
    if (paned->subtotals.numbered) print_tracks(instance, &paned->tracks);
    Body body = open_function(instance, "close", ", int64_t now");
    print(body.out, PANES);
    (paned->subtotals.numbered ? print_overlapping_closing : print_separate_closing)(&body, paned);
    close_function(&body);
    print_closing_events(instance);
    body = open_event(instance, EVENT_FINISH);
    print(body.out, "state->panes_.width_ = state->panes_.current_ = 0;\nstate->shift_ = state->arrivals_;");
    close_function(&body);
}

void print_pane_aggregate(Instance *instance) {
    Paned paned = {.instance = instance, .aggregate = instance->node->aggregate};
    bool summaries = summarised_aggregate(instance->module->optimised->graph, instance->node->inputs.items[0]);
    declare(&paned);
    print_subtotals_yield(instance, &paned.subtotals, paned.subtotals.numbered && !paned.tracks.stacked);
    if (summaries || paned.subtotals.numbered) print_absorb(instance, &paned.subtotals, "absorb", true);
    (summaries ? print_summary_row : print_row)(&paned);
    print_closing(&paned);
}

void print_pane_partial(Instance *instance, const Aggregate *aggregate) {
    Paned paned = {.instance = instance, .aggregate = aggregate, .is_partial = true};
    declare(&paned);
    print_row(&paned);
    Body body = open_progress(instance, 0);
    print(body.out, PANES);
    print_each_due(&body, "now");
    print(body.out, "}");
    close_function(&body);
}
