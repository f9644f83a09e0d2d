#include "codegen/windows.h"

#include "analysis/conduct.h"

#include <inttypes.h>

Groups groups_declare(Module *module, FieldList *state, const char *name, ExpressionList keys, const Type *group) {
    Groups groups = {type_map(&module->types, tuple_of(module, keys), group), C(module, "state->%s_", name), NULL};
    add_field(module, state, name, groups.type);
    return groups;
}

Groups groups_indexed(Instance *instance, Groups groups) {
    if (instance_algorithms(instance)->direct)
        groups.index = workshop_allot(instance->workshop, type_list(&instance->module->types, &type_u32));
    return groups;
}

static const char *c_position(Module *module, const Type *type, const char *key) {
    if (type_is_textual(type)) return C(module, "text_position(%s)", key);
    if (type->kind == TYPE_OPTIONAL)
        return C(module, "(%s.present ? %s + 1 : 0)", key,
                 c_position(module, type->element, C(module, "%s.value", key)));
    if (type->kind != TYPE_RECORD) return C(module, "(uint64_t)%s", key);
    const char *position = "0";
    for (uint32_t i = 0; i < type->count; i++)
        position = C(module, "(%s * %u + %s)", position, direct_range(type->fields[i].type),
                     c_position(module, type->fields[i].type, C(module, "%s.v%u_", key, i)));
    return position;
}

const char *entry_parameter(Module *module, Groups groups) {
    return C(module, ", %s *entry", c_type(module, groups.type->entry));
}

void print_group(Body *body, Groups groups) {
    print(body->out, "%s *group = &entry->value_;", c_type(body->module, groups.type->element));
}

static const char *c_direct_note(Module *module, Groups groups) {
    return C(module, "direct_note(turn->state_arena, %s, &%s, position, entry - (%s *)%s.entries)", groups.index,
             groups.place, c_type(module, groups.type->entry), groups.place);
}

// Declares `entry`; and `hash`, which is set if that is NULL.
static void print_search(Body *body, Groups groups, const char *key, const char *hash) {
    Module *module = body->module;
    const char *entry = c_type(module, groups.type->entry),
               *found = c_find(module, groups.type, groups.place, key, "hash");
    if (!groups.index) {
        print(body->out, "uint64_t hash = %s;\n%s *entry = %s;", hash, entry, found);
        return;
    }
    print(body->out, "uint64_t hash = 0, position = %s;\n%s *entry = direct_guess(%s, &%s, sizeof *entry, position);",
          c_position(module, groups.type->key, key), entry, groups.index, groups.place);
    print(body->out, "if (UNLIKELY(!entry || !entry->hash_ || !%s)) {\nhash = %s;\nentry = %s;\nif (entry) %s;\n}",
          c_same(module, groups.type->key, "entry->key_", key), hash, found, c_direct_note(module, groups));
}

void print_find(Body *body, Groups groups, const char *key) {
    print_search(body, groups, key, c_hash(body->module, groups.type->key, key));
}

void print_add_if_missing(Body *body, Groups groups) {
    print(
        body->out,
        "if (UNLIKELY(!entry)) {\nentry = map_add_sized(turn->state_arena, &%s, %s, hash, sizeof *entry);\nentry->key_ = key;",
        groups.place, c_descriptor(body->module, groups.type));
    print_keep(body, groups.type->key, "entry->key_");
    if (groups.index) print(body->out, "%s;", c_direct_note(body->module, groups));
    print(body->out, "}");
    print_group(body, groups);
}

void print_find_or_add(Body *body, Groups groups) {
    print_find(body, groups, "key");
    print_add_if_missing(body, groups);
}

void print_find_or_add_like(Body *body, Groups groups, const char *other) {
    Module *module = body->module;
    print(body->out, "%s key = %s->key_;", c_type(module, groups.type->key), other);
    print_search(body, groups, "key", C(module, "%s->hash_", other));
    print_add_if_missing(body, groups);
}

void print_each_group(Body *body, Groups groups) {
    const char *entry = c_type(body->module, groups.type->entry);
    print(body->out,
          "for (uint32_t index = 0; index < %s.used; index++) {\n"
          "%s *entry = (%s *)%s.entries + index;\n"
          "if (!entry->hash_) continue;",
          groups.place, entry, entry, groups.place);
    print_group(body, groups);
}

// A lookup is a chain of loads, each likely to miss the cache. Step 0 fetches the slot, step 1 the entry and step 2
// what that points to, each a few rows after the step before.
static Body open_expectation(Instance *instance, uint32_t port, Groups groups) {
    Module *module = instance->module;
    instance->looks_ahead[port] =
        C(module, "%s.capacity > PREFETCH_ENTRIES_MIN && %s.count", groups.place, groups.place);
    print(&instance->workshop->out, "__attribute__((always_inline))");
    return open_function(instance, C(module, "expect%u", port),
                         C(module, ", const %s *row, int step", c_type(module, input_type(instance, port))));
}

static const Type *without_option(const Type *type) { return type->kind == TYPE_OPTIONAL ? type->element : type; }

static void close_expectation(Body *body, Groups groups, const char *key, const char *hash, const char *further) {
    Module *module = body->module;
    print(body->out, "const %s *entry = %s&%s, sizeof *entry, %s, step);\nif (!entry) return true;",
          c_type(module, groups.type->entry),
          groups.index ? C(module, "direct_expect(%s, ", groups.index) : "map_expect(", groups.place,
          groups.index ? c_position(module, groups.type->key, key) : hash);
    for (uint32_t i = 0; i < groups.type->key->count; i++)
        if (type_is_textual(without_option(groups.type->key->fields[i].type)))
            print(body->out, "text_expect(*(const Text *)&entry->key_.v%u_, %d);", i, groups.type->key->count == 1);
    if (further) print(body->out, "%s;", further);
    close_function(body);
}

// It is a column, perhaps widened or made optional, and so can be worked out again for next to nothing.
static bool is_at_hand(const Expression *key) {
    bool widens = key->kind == EXPRESSION_CONVERT && type_is_integer(key->type) && !expression_conduct(key);
    if (widens || key->kind == EXPRESSION_FIELD || key->kind == EXPRESSION_SOME)
        return is_at_hand(key->operands.items[0]);
    return key->kind == EXPRESSION_LOCAL;
}

void print_expectation(Instance *instance, uint32_t port, Groups groups, Scope scope, ExpressionList keys,
                       const char *further) {
    bool simple = keys.count > 0;
    FOR_EACH(key, keys) simple &= is_at_hand(*key) && type_is_scalar(without_option((*key)->type));
    if (!simple) return;
    Body body = open_expectation(instance, port, groups);
    body_start(&body, scope, (StatementList){0});
    print_binding(&body, scope.items[port], "*row");
    print_tuple(&body, keys, "key");
    close_expectation(&body, groups, "key", c_hash(body.module, groups.type->key, "key"), further);
}

void print_summary_expectation(Instance *instance, Groups groups) {
    Body body = open_expectation(instance, 0, groups);
    close_expectation(&body, groups, "row->key_", "row->hash_", NULL);
}

Body open_keyed_row(Instance *instance, uint32_t port, Scope scope, ExpressionList keys) {
    Body body = open_row(instance, port);
    body_start(&body, scope, (StatementList){0});
    print_binding(&body, scope.items[port], "*row");
    print_tuple(&body, keys, "key");
    return body;
}

const Type *measure_type(const Policy *policy) {
    return policy->kind == POLICY_DELTA ? policy->measure->type : policy->kind == POLICY_TIME ? &type_i64 : NULL;
}

void print_measure(Body *body, const Policy *policy, const char *name) {
    if (!measure_type(policy)) return;
    const char *value = policy->kind == POLICY_DELTA ? print_value(body, policy->measure) : "turn->context.clock";
    print(body->out, "%s %s = %s;", c_type(body->module, measure_type(policy)), name, value);
}

const char *c_exceeds(Body *body, const Policy *policy, const char *newer, const char *older) {
    Module *module = body->module;
    const char *delta =
        policy->kind == POLICY_DELTA ? print_value(body, policy->delta) : C(module, "%" PRId64, policy->amount);
    return C(module, "%s_exceeds(%s, %s, %s)", measure_type(policy) == &type_f64 ? "float" : "integer", newer, older,
             delta);
}

const char *c_ring_item(Module *module, const Type *item, const char *ring, const char *index) {
    return C(module, "(*(%s *)ring_at(&%s, %u, %s))", c_type(module, item), ring, item->size, index);
}

void print_ring_push(Body *body, const Type *item, const char *ring, const char *value) {
    print(body->out, "*(%s *)ring_push(turn->state_arena, &%s, %u) = %s;", c_type(body->module, item), ring, item->size,
          value);
}

void print_list_push(Body *body, const Type *type, const char *list, const char *value) {
    Module *module = body->module;
    print(body->out, "if (%s.count >= %s.capacity) list_reserve(turn->state_arena, &%s, %s, %s.count + 1);", list, list,
          list, c_descriptor(module, type->element), list);
    print(body->out, "%s = %s;\n%s.count++;", c_element(module, type, list, C(module, "%s.count", list)), value, list);
}

void print_arrivals_start(Body *body, const char *limit) {
    print(body->out,
          "Arrival *arrivals = arena_allocate(turn->context.arena, %s * sizeof(Arrival));\nsize_t count = 0;", limit);
}

void print_arrivals_visit(Body *body, const char *visit) {
    print(body->out,
          "items_sort(arrivals, count, sizeof(Arrival), arrival_order);\nfor (size_t i = 0; i < count; i++) %s;",
          c_call(body->instance, visit, ", arrivals[i].item"));
}

Line line_declare(Module *module, FieldList *state, const char *name, ExpressionList keys, const Policy *policy) {
    FieldList fields = {0};
    add_field(module, &fields, "key", tuple_of(module, keys));
    if (measure_type(policy)) add_field(module, &fields, "measure", measure_type(policy));
    Line line = {record_of(module, fields), C(module, "state->%s_", name)};
    add_field(module, state, name, type_ring(&module->types, line.item));
    return line;
}

// The entry's key is in the state's arena already.
void print_line_push(Body *body, Line line) {
    print_ring_push(body, line.item, line.place,
                    C(body->module, "(%s){entry->key_%s}", c_type(body->module, line.item),
                      line.item->count > 1 ? ", measure" : ""));
}

void print_line_pop(Body *body, Line line, Groups groups) {
    print_find(body, groups, C(body->module, "%s.key_", c_ring_item(body->module, line.item, line.place, "0")));
    print_group(body, groups);
    print(body->out, "ring_drop_first(&%s);", line.place);
}

const char *c_must_evict(Body *body, const Policy *size, const Type *item, const char *ring) {
    Module *module = body->module;
    if (size->kind == POLICY_COUNT) return C(module, "%s.count && %s.count >= %" PRId64, ring, ring, size->amount);
    return C(module, "%s.count && %s", ring,
             c_exceeds(body, size, "measure", C(module, "%s.measure_", c_ring_item(module, item, ring, "0"))));
}

void tumbling_fields(Module *module, const Window *window, FieldList *fields) {
    add_field(module, fields, "count", &type_i64);
    if (window->size.kind == POLICY_DELTA) add_field(module, fields, "oldest", measure_type(&window->size));
}

void tumbling_declare(Tumbling *tumbling, const Type *group) {
    Module *module = tumbling->instance->module;
    // Whatever fires every key's window at once makes them one window, and so does having no keys.
    tumbling->window.per_key &= tumbling->keys.count && (tumbling->window.size.kind == POLICY_COUNT ||
                                                         tumbling->window.size.kind == POLICY_DELTA);
    FieldList state = {0};
    tumbling->groups =
        groups_indexed(tumbling->instance, groups_declare(module, &state, "groups", tumbling->keys, group));
    tumbling_fields(module, &tumbling->window, &state);
    add_field(module, &state, "periods", &type_i64);
    add_field(module, &state, "arrivals", &type_i64);
    add_field(module, &state, "latest", &type_u64);
    add_field(module, &state, "passing", &type_bool);
    instance_set_state(tumbling->instance, record_of(module, state));
}

void print_fire_before(Body *body, const Policy *policy, const char *holder, const char *fire) {
    if (policy->kind != POLICY_DELTA) return;
    print(body->out, "if (%s->count_ && %s) {\n%s\n}\nif (!%s->count_) %s->oldest_ = measure;", holder,
          c_exceeds(body, policy, "measure", C(body->module, "%s->oldest_", holder)), fire, holder, holder);
}

void print_fire_after(Body *body, const Policy *policy, const char *holder, const char *fire) {
    if (policy->kind == POLICY_COUNT)
        print(body->out, "if (%s->count_ == %" PRId64 ") {\n%s\n}", holder, policy->amount, fire);
}

void print_fire_on_events(Instance *instance, const Policy *policy, const char *fire) {
    if (policy->kind != POLICY_PUNCTUATION && policy->kind != POLICY_TIME) return;
    Body body = policy->kind == POLICY_TIME ? open_event(instance, EVENT_CLOCK) : open_mark(instance, 0);
    if (policy->kind == POLICY_TIME)
        print(body.out, "if (!period_passed(turn->context.clock, %" PRId64 ", &state->periods_)) return true;",
              policy->amount);
    print(body.out, "%s", fire);
    close_function(&body);
}

static void print_flush(const Tumbling *tumbling) {
    Body body = open_function(tumbling->instance, "flush", "");
    print_each_group(&body, tumbling->groups);
    print(body.out, "%s;\n}\nmap_clear(&%s, %s);\nstate->count_ = 0;", c_call(body.instance, "yield", ", entry"),
          tumbling->groups.place, c_descriptor(body.module, tumbling->groups.type));
    close_function(&body);
}

static void print_tumbling_row(const Tumbling *tumbling, const char *fire_all, const char *punctuate) {
    Instance *instance = tumbling->instance;
    Module *module = instance->module;
    const Policy *size = &tumbling->window.size;
    Body body =
        tumbling->summaries ? open_row(instance, 0) : open_keyed_row(instance, 0, tumbling->scope, tumbling->keys);
    if (tumbling->summaries) print(body.out, "%s key = row->key_;", c_type(module, tumbling->groups.type->key));
    print_measure(&body, size, "measure");
    tumbling->evaluate(&body, tumbling->data);
    if (tumbling->window.per_key) {
        const char *fire = C(module, "%s;\n%s;", c_call(instance, "yield", ", entry"), punctuate);
        print_find_or_add(&body, tumbling->groups);
        print_fire_before(&body, size, "group", C(module, "%s\n__builtin_memset(group, 0, sizeof *group);", fire));
        tumbling->add(&body, tumbling->data);
        print_fire_after(&body, size, "group",
                         C(module, "%s\nmap_remove_entry(&%s, entry);", fire, tumbling->groups.place));
    } else {
        print_fire_before(&body, size, "state", fire_all);
        print_find_or_add(&body, tumbling->groups);
        tumbling->add(&body, tumbling->data);
        print(body.out, "state->count_++;");
        print_fire_after(&body, size, "state", fire_all);
    }
    close_function(&body);
}

void print_tumbling(const Tumbling *tumbling) {
    Instance *instance = tumbling->instance;
    const char *punctuate = c_call(instance, "punctuate0", "");
    const char *fire_all = C(instance->module, "%s;\n%s;", c_call(instance, "flush", ""), punctuate);
    print_flush(tumbling);
    print_tumbling_row(tumbling, fire_all, punctuate);
    print_fire_on_events(instance, &tumbling->window.size, fire_all);
    if (tumbling->summaries) print_summary_expectation(instance, tumbling->groups);
    if (!tumbling->summaries) print_expectation(instance, 0, tumbling->groups, tumbling->scope, tumbling->keys, NULL);
    Body body = open_event(instance, EVENT_END);
    print_each_group(&body, tumbling->groups);
    print_left_over(&body, "group->count_");
    print(body.out, "}");
    close_function(&body);
}
