#include "codegen/subtotals.h"

static const Type *sample_type(const Folds *folds) { return tuple_of(folds->module, folds->arguments); }

static const Type *group_of(Module *module, const Aggregate *aggregate, bool numbered, Folds *folds) {
    FieldList fields = {0};
    add_field(module, &fields, "count", &type_i64);
    if (numbered) add_field(module, &fields, "first", &type_i64);
    *folds = folds_plan(module, aggregate, &fields);
    return record_of(module, fields);
}

static const Type *numbered_sample(const Folds *folds) {
    Field fields[] = {{.name = "number", .type = &type_i64}, {.name = "sample", .type = sample_type(folds)}};
    return type_record(&folds->module->types, fields, COUNT_OF(fields));
}

static const Type *sample_list(const Folds *folds) { return type_list(&folds->module->types, numbered_sample(folds)); }

Subtotals subtotals_plan(Module *module, const Aggregate *aggregate) {
    Subtotals subtotals = {.key = tuple_of(module, aggregate->keys), .numbered = summaries_interleave(aggregate)};
    subtotals.type = group_of(module, aggregate, subtotals.numbered, &subtotals.folds);
    if (!subtotals.numbered || !folds_need_order(&subtotals.folds)) return subtotals;
    Field fields[] = {{.name = "count", .type = &type_i64},
                      {.name = "first", .type = &type_i64},
                      {.name = "samples", .type = sample_list(&subtotals.folds)}};
    subtotals.replayed = subtotals.type;
    subtotals.type = type_record(&module->types, fields, COUNT_OF(fields));
    return subtotals;
}

Groups subtotals_by_key(const Subtotals *subtotals, const char *place) {
    return (Groups){type_map(&subtotals->folds.module->types, subtotals->key, subtotals->type), place, NULL};
}

void subtotals_state_fields(Module *module, FieldList *state) {
    add_field(module, state, "start", &type_i64);
    add_field(module, state, "end", &type_i64);
    add_field(module, state, "arrivals", &type_i64);
}

// Declares `kept` as the first of so many new samples of `group`.
static void print_samples_room(Body *body, const Subtotals *subtotals, const char *count) {
    Module *module = body->module;
    const Type *item = numbered_sample(&subtotals->folds);
    print(body->out,
          "List *samples = &group->samples_;\n"
          "if (samples->count + %s > samples->capacity)\n"
          "list_reserve(turn->state_arena, samples, %s, samples->count + %s);\n"
          "%s *kept = (%s *)samples->items + samples->count;\nsamples->count += %s;",
          count, c_descriptor(module, item), count, c_type(module, item), c_type(module, item), count);
}

void print_subtotal_add(Body *body, const Subtotals *subtotals) {
    if (subtotals->numbered)
        print(body->out, "int64_t number = ++state->arrivals_;\nif (!group->count_) group->first_ = number;");
    if (subtotals->replayed) {
        print_samples_room(body, subtotals, "1");
        print(body->out, "kept->number_ = number;\nkept->sample_ = sample;");
        print_keep(body, sample_type(&subtotals->folds), "kept->sample_");
    } else {
        print_folds_add(body, &subtotals->folds);
    }
    print(body->out, "group->count_++;");
}

static void print_samples_merge(Body *body, const Subtotals *subtotals) {
    const Type *item = numbered_sample(&subtotals->folds);
    print_samples_room(body, subtotals, "other->samples_.count");
    print(body->out,
          "for (uint32_t i = 0; i < other->samples_.count; i++, kept++) {\n"
          "*kept = ((const %s *)other->samples_.items)[i];\nkept->number_ += shift;",
          c_type(body->module, item));
    print_keep(body, sample_type(&subtotals->folds), "kept->sample_");
    print(body->out, "}");
}

Body open_absorb(Instance *instance, const Subtotals *subtotals, const char *name) {
    const char *type = c_type(instance->module, subtotals->type);
    return open_function(instance, name,
                         C(instance->module, ", %s *group, const %s *other, int64_t shift", type, type));
}

void print_absorb(Instance *instance, const Subtotals *subtotals, const char *name, bool with_repeats) {
    Body body = open_absorb(instance, subtotals, name);
    print(body.out, "if (!other->count_) return true;");
    if (subtotals->numbered)
        print(body.out,
              "if (!group->count_ || other->first_ + shift < group->first_) group->first_ = other->first_ + shift;");
    if (subtotals->replayed) {
        print_samples_merge(&body, subtotals);
    } else {
        if (with_repeats) print_folds_merge_half(&body, &subtotals->folds, "other->", true);
        print_folds_merge_half(&body, &subtotals->folds, "other->", false);
    }
    print(body.out, "group->count_ += other->count_;");
    close_function(&body);
}

const char *c_absorb(const Instance *instance, const char *name, const char *group, const char *other) {
    return c_call(instance, name, C(instance->module, ", &%s, &%s, 0", group, other));
}

static Groups folded_groups(const Subtotals *subtotals) {
    return (Groups){.type = type_map(&subtotals->folds.module->types, subtotals->key,
                                     subtotals->replayed ? subtotals->replayed : subtotals->type)};
}

void print_subtotals_yield(Instance *instance, const Subtotals *subtotals, bool copies) {
    const Aggregate *aggregate = subtotals->folds.aggregate;
    const Type *type = aggregate->yield->type;
    Body body = open_function(instance, "yield", entry_parameter(instance->module, folded_groups(subtotals)));
    body_start(&body, aggregate->scope, (StatementList){0});
    print_group(&body, folded_groups(subtotals));
    print_folds_results(&body, &subtotals->folds);
    const char *row = print_temporary(&body, type, print_value(&body, aggregate->yield));
    if (copies && !type->flat) {
        print(body.out, "value_relocate(turn->context.arena, %s, &%s);", c_descriptor(body.module, type), row);
        print_share(&body, type, row);
    }
    print_emit_from(&body, 0, C(body.module, "&%s", row));
    close_function(&body);
}

const char *print_folding(Body *body, const Subtotals *subtotals, const char *entry) {
    if (!subtotals->replayed) return C(body->module, "&%s", entry);
    Module *module = body->module;
    const Type *sample = sample_type(&subtotals->folds);
    print(body->out,
          "List samples = %s.value_.samples_;\n%s *held = samples.items;\n"
          "Arrival *order = arena_allocate(turn->state_arena, samples.count * sizeof *order);\n"
          "for (uint32_t i = 0; i < samples.count; i++) order[i] = (Arrival){held[i].number_, &held[i].sample_};\n"
          "order = arrivals_sort(turn->state_arena, order, samples.count);\n"
          "%s folded = {.key_ = %s.key_};\n"
          "for (%s *group = &folded.value_; group->count_ < samples.count; group->count_++) {\n"
          "int64_t number = order[group->count_].number;\n%s sample = *(%s *)order[group->count_].item;",
          entry, c_type(module, numbered_sample(&subtotals->folds)),
          c_type(module, folded_groups(subtotals).type->entry), entry, c_type(module, subtotals->replayed),
          c_type(module, sample), c_type(module, sample));
    print_folds_add(body, &subtotals->folds);
    print(body->out, "}");
    return "&folded";
}

const Type *bounds_type(Module *module) {
    Field fields[] = {{.name = "end", .type = &type_i64}, {.name = "start", .type = &type_i64}};
    return type_record(&module->types, fields, COUNT_OF(fields));
}

void print_closing_events(Instance *instance) {
    Body body = open_progress(instance, 0);
    print(body.out, "return %s;", c_call(instance, "close", ", now"));
    close_function(&body);
    body = open_event(instance, EVENT_END);
    print(body.out, "return %s;", c_call(instance, "close", ", INT64_MAX"));
    close_function(&body);
}
