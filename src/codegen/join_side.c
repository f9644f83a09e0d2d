#include "codegen/join_side.h"

static PolicyKind size_of(const Side *side) { return side->given->window.size.kind; }

// Whether a row says anything when it leaves.
static bool reports_leaving(const Side *side) { return side->given->unmatched && !side->given->window.eager; }

static const char *name_of(const Side *side, const char *stem) {
    return C(side->instance->module, "%s%u", stem, side->port);
}

static const Type *record_of_two(Module *module, const char *first, const Type *first_type, const char *second,
                                 const Type *second_type) {
    FieldList fields = {0};
    add_field(module, &fields, first, first_type);
    add_field(module, &fields, second, second_type);
    return record_of(module, fields);
}

static const Type *held_type(const Side *side) {
    Module *module = side->instance->module;
    const Policy *size = &side->given->window.size;
    FieldList held = {0};
    if (side->chained) add_field(module, &held, "next", &type_u32);
    if (side->chained) add_field(module, &held, "previous", &type_u32);
    if (side->retractable) add_field(module, &held, "twin", &type_u32);
    add_field(module, &held, "row", input_type(side->instance, side->port));
    if (size->kind == POLICY_UNTIL || (side->queue && side->given->keys.count))
        add_field(module, &held, "key", tuple_of(module, side->given->keys));
    if (reports_leaving(side)) add_field(module, &held, "number", &type_i64);
    if (join_side_speaks(side->given)) add_field(module, &held, "matches", &type_i64);
    if (!side->line.item && measure_type(size)) add_field(module, &held, "measure", measure_type(size));
    return record_of(module, held);
}

// The types mirror the structs of runtime/chains.h.
static void declare_chains(Side *side, FieldList *state) {
    Module *module = side->instance->module;
    const Type *chain = record_of_two(module, "first", &type_u32, "last", &type_u32);
    side->groups = groups_declare(module, state, name_of(side, "groups"), side->given->keys, chain);
    add_field(module, state, name_of(side, "pool"),
              record_of_two(module, "items", type_list(&module->types, side->held), "spare", &type_u32));
    if (size_of(side) == POLICY_UNTIL) {
        const Type *ring = type_ring(&module->types, type_array(&module->types, &type_i64, 3));
        add_field(module, state, name_of(side, "expiries"), record_of_two(module, "line", ring, "heap", ring));
    }
    if (!side->retractable) return;
    side->twins = (Groups){type_map(&module->types, &type_u64, chain), C(module, "state->twins%u_", side->port), NULL};
    add_field(module, state, name_of(side, "twins"), side->twins.type);
    add_field(module, state, name_of(side, "indexed"), &type_bool);
}

Side side_declare(Instance *instance, uint32_t port, FieldList *state) {
    Module *module = instance->module;
    Side side = {.instance = instance,
                 .port = port,
                 .given = &instance->node->join->sides[port],
                 .retractable = graph_retractable(module->optimised->graph)[instance->node->inputs.items[port]]};
    const Window *window = &side.given->window;
    if (join_side_keeps_nothing(side.given)) return side;
    side.chained = size_of(&side) == POLICY_ALL || size_of(&side) == POLICY_UNTIL;
    if (!side.chained && instance_algorithms(instance)->nested) {
        side.queue = C(module, "state->rows%u_", port);
        side.held = held_type(&side);
        add_field(module, state, name_of(&side, "rows"), type_ring(&module->types, side.held));
        return side;
    }
    if (!side.chained && (!window->per_key || size_of(&side) == POLICY_TIME))
        side.line = line_declare(module, state, name_of(&side, "line"), side.given->keys, &window->size);
    side.held = held_type(&side);
    if (side.chained)
        declare_chains(&side, state);
    else
        side.groups = groups_declare(module, state, name_of(&side, "groups"), side.given->keys,
                                     type_ring(&module->types, side.held));
    return side;
}

// The first two arguments of most functions of runtime/chains.h.
static const char *c_pool(const Side *side) {
    return C(side->instance->module, "(RowPool *)&state->pool%u_, %u", side->port, side->held->size);
}

static const char *c_held_at(const Side *side, const char *place) {
    Module *module = side->instance->module;
    return C(module, "((%s *)pool_at(%s, %s))", c_type(module, side->held), c_pool(side), place);
}

static const char *c_expiries(const Side *side) {
    return C(side->instance->module, "(Expiries *)&state->expiries%u_", side->port);
}

static void print_leaving(Body *body, const Side *side, const char *held) {
    if (reports_leaving(side))
        print(body->out, "%s;", c_call(side->instance, name_of(side, "leave"), C(body->module, ", %s", held)));
}

static void print_leave(const Side *side) {
    Module *module = side->instance->module;
    Body body = open_function(side->instance, name_of(side, "leave"),
                              C(module, ", const %s *held", c_type(module, side->held)));
    print(body.out, "if (!held->matches_) return %s;",
          c_call(side->instance, name_of(side, "unmatched"), ", &held->row_"));
    close_function(&body);
}

// Declares `twins`, the entry for rows like this one under the key whose hash is given.
static void print_finding_twins(Body *body, const Side *side, const char *key_hash, const char *row) {
    Module *module = body->module;
    print(body->out, "uint64_t likeness = hash_join(map_mark(%s), %s);\n%s *twins = %s;", key_hash,
          c_hash(module, input_type(side->instance, side->port), row), c_type(module, side->twins.type->entry),
          c_find(module, side->twins.type, side->twins.place, "likeness", "hash_word(likeness)"));
}

static void print_indexing(const Side *side) {
    Module *module = side->instance->module;
    Body body = open_function(side->instance, name_of(side, "index"), ", uint64_t hash, uint32_t place");
    print_finding_twins(&body, side, "hash", C(module, "%s->row_", c_held_at(side, "place")));
    print(
        body.out,
        "if (!twins) {\ntwins = map_add(turn->state_arena, &%s, %s, hash_word(likeness));\ntwins->key_ = likeness;\n}\n"
        "twins_append(%s, (Chain *)&twins->value_, place);",
        side->twins.place, c_descriptor(module, side->twins.type), c_pool(side));
    close_function(&body);

    body = open_function(side->instance, name_of(side, "index_all"), "");
    print_each_group(&body, side->groups);
    print(body.out, "for (uint32_t place = group->first_; place; place = %s->next_) %s;\n}\nstate->indexed%u_ = true;",
          c_held_at(side, "place"), c_call(side->instance, name_of(side, "index"), ", entry->hash_, place"),
          side->port);
    close_function(&body);
}

static void print_expire(const Side *side) {
    Module *module = side->instance->module;
    Body body = open_function(side->instance, name_of(side, "expire"), ", const Expiry *due");
    print(body.out, "uint32_t place = expiries_take(turn, %s, due);\n%s *held = %s;", c_expiries(side),
          c_type(module, side->held), c_held_at(side, "place"));
    print_leaving(&body, side, "held");
    print_find(&body, side->groups, "held->key_");
    print(body.out, "chain_remove(%s, (Chain *)&entry->value_, place);", c_pool(side));
    print(body.out, "if (!entry->value_.first_) map_remove_entry(&%s, entry);", side->groups.place);
    close_function(&body);
}

void print_side_functions(const Side *side) {
    if (!side->held) return;
    if (reports_leaving(side)) print_leave(side);
    if (side->retractable) print_indexing(side);
    if (size_of(side) == POLICY_UNTIL) print_expire(side);
}

static void print_dropping_oldest(Body *body, const Side *side, const char *ring) {
    print_leaving(body, side, C(body->module, "&%s", c_ring_item(body->module, side->held, ring, "0")));
    print(body->out, "ring_drop_first(&%s);", ring);
}

static void print_ring_eviction(Body *body, const Side *side, const char *ring) {
    print(body->out, "while (%s) {", c_must_evict(body, &side->given->window.size, side->held, ring));
    print_dropping_oldest(body, side, ring);
    print(body->out, "}");
}

static void print_line_eviction(Body *body, const Side *side) {
    print(body->out, "while (%s) {", c_must_evict(body, &side->given->window.size, side->line.item, side->line.place));
    print_line_pop(body, side->line, side->groups);
    print_dropping_oldest(body, side, "(*group)");
    print(body->out, "if (!group->count) map_remove_entry(&%s, entry);\n}", side->groups.place);
}

// Of a window that the keys share.
static void print_shared_eviction(Body *body, const Side *side) {
    if (side->queue) print_ring_eviction(body, side, side->queue);
    if (side->line.item) print_line_eviction(body, side);
}

static void print_finding_own(Body *body, const Side *side) {
    print(body->out, "own = %s;", c_find(body->module, side->groups.type, side->groups.place, "key", "hash"));
}

void print_side_opening(Body *body, const Side *side) {
    if (size_of(side) != POLICY_TIME) print_shared_eviction(body, side);
    if (side->queue) return;
    print_finding_own(body, side);
    print(body->out,
          "if (!own) {\nown = map_add_sized(turn->state_arena, &%s, %s, hash, sizeof *own);\nown->key_ = key;",
          side->groups.place, c_descriptor(body->module, side->groups.type));
    print_keep(body, side->groups.type->key, "own->key_");
    print(body->out, "}");
    if (!side->chained && !side->line.item) print_ring_eviction(body, side, "own->value_");
}

// A key that is stored again points to the entry's text, which is in the state's arena already.
void print_side_adding(Body *body, const Side *side) {
    const char *const values[][2] = {{"twin", "0"},
                                     {"row", "*row"},
                                     {"key", side->queue ? "key" : "own->key_"},
                                     {"number", "state->arrivals_++"},
                                     {"matches", "matches"},
                                     {"measure", "measure"}};
    Module *module = body->module;
    const char *type = c_type(module, side->held);
    if (side->chained) {
        print_check(body, side->instance->node->span,
                    C(module, "state->pool%u_.items_.count >= CONTAINER_ITEMS_MAX", side->port), "REASON_TOO_LARGE");
        print(body->out, "uint32_t place = chain_append(turn, %s, %s, (Chain *)&own->value_);\n%s *held = %s;",
              c_pool(side), c_descriptor(module, side->held), type, c_held_at(side, "place"));
    } else {
        print(body->out, "%s *held = ring_push(turn->state_arena, &%s, sizeof *held);", type,
              side->queue ? side->queue : "own->value_");
    }
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (type_find_field(side->held, values[i][0]) >= 0)
            print(body->out, "held->%s_ = %s;", values[i][0], values[i][1]);
    print_keep(body, input_type(side->instance, side->port), "held->row_");
    if (side->queue && side->given->keys.count) print_keep(body, tuple_of(module, side->given->keys), "held->key_");
    if (side->retractable)
        print(body->out, "if (state->indexed%u_) %s;", side->port,
              c_call(side->instance, name_of(side, "index"), ", hash, place"));
    if (size_of(side) == POLICY_UNTIL)
        print(body->out, "expiries_add(turn, %s, (Expiry){measure, state->arrivals_++, place});", c_expiries(side));
    if (!side->line.item) return;
    print(body->out, "%s *entry = own;", c_type(module, side->groups.type->entry));
    print_line_push(body, side->line);
}

void print_side_withdrawal(Body *body, const Side *side) {
    Module *module = body->module;
    const char *held = c_held_at(side, "place");
    const char *same = c_same(module, input_type(side->instance, side->port), C(module, "%s->row_", held), "(*row)");
    print_finding_own(body, side);
    print(body->out,
          "uint32_t place = own ? own->value_.first_ : 0;\n"
          "for (int tries = 1; !state->indexed%u_ && place && !%s; tries++) {\n"
          "place = %s->next_;\nif (place && tries == RETRACTION_TRIES) %s;\n}\n"
          "if (state->indexed%u_ && own) {",
          side->port, same, held, c_call(side->instance, name_of(side, "index_all"), ""), side->port);
    print_finding_twins(body, side, "hash", "(*row)");
    print(body->out,
          "uint32_t before = 0;\n"
          "for (place = twins ? twins->value_.first_ : 0; place && !%s; place = %s->twin_) before = place;\n"
          "if (place) twins_remove(%s, (Chain *)&twins->value_, before, place);\n"
          "if (place && !twins->value_.first_) map_remove_entry(&%s, twins);\n}",
          same, held, c_pool(side), side->twins.place);
    print_check(body, side->instance->node->span, "!place", "REASON_NO_SUCH_ROW");
    print(body->out, "gone = *%s;\nchain_remove(%s, (Chain *)&own->value_, place);", held, c_pool(side));
}

const char *c_side_is_empty(const Side *side) {
    return !side->held || side->queue ? "true" : side->chained ? "!own->value_.first_" : "!own->value_.count";
}

void print_side_closing(Body *body, const Side *side) {
    print(body->out, "if (%s) map_remove_entry(&%s, own);", c_side_is_empty(side), side->groups.place);
}

// Opens a loop with `partner` as each row of the queue, or else of the group whose entry, or NULL, is `entry`.
static void print_each_partner(Body *body, const Side *side) {
    const char *type = c_type(body->module, side->held);
    if (side->queue)
        print(body->out, "for (uint32_t i = 0; i < %s.count; i++) {\n%s *partner = &%s;", side->queue, type,
              c_ring_item(body->module, side->held, side->queue, "i"));
    else if (side->chained)
        print(
            body->out,
            "for (uint32_t next = entry ? entry->value_.first_ : 0; next;) {\n%s *partner = %s;\nnext = partner->next_;",
            type, c_held_at(side, "next"));
    else
        print(body->out, "for (uint32_t i = 0; entry && i < entry->value_.count; i++) {\n%s *partner = &%s;", type,
              c_ring_item(body->module, side->held, "entry->value_", "i"));
}

void print_each_match(Body *body, const Side *side) {
    Module *module = body->module;
    if (!side->queue)
        print(body->out, "%s *entry = %s;", c_type(module, side->groups.type->entry),
              c_find(module, side->groups.type, side->groups.place, "key", "hash"));
    print_each_partner(body, side);
    if (side->queue && side->given->keys.count)
        print(body->out, "if (!%s) continue;",
              c_same(module, tuple_of(module, side->given->keys), "partner->key_", "key"));
}

const char *c_side_expect(const Side *side) {
    return side->chained ? C(side->instance->module, "pool_expect(%s, entry->value_.first_)", c_pool(side))
                         : "ring_expect(&entry->value_)";
}

void print_side_ageing(Body *body, const Side *side) {
    if (size_of(side) == POLICY_TIME) print_shared_eviction(body, side);
}

const char *c_side_due(const Side *side) {
    return size_of(side) == POLICY_UNTIL ? C(side->instance->module, "expiries_due(%s, now)", c_expiries(side))
                                         : "NULL";
}

const char *c_side_expire(const Side *side, const char *due) {
    if (size_of(side) != POLICY_UNTIL) return "";
    return c_call(side->instance, name_of(side, "expire"), C(side->instance->module, ", %s", due));
}

static void print_last_leaving(Body *body, const Side *side) {
    print(body->out, "{\nsize_t held_count = 0;");
    print_each_group(body, side->groups);
    print_each_partner(body, side);
    print(body->out, "held_count += !partner->matches_;\n}\n}");
    print_arrivals_start(body, "held_count");
    print_each_group(body, side->groups);
    print_each_partner(body, side);
    print(body->out, "if (!partner->matches_) arrivals[count++] = (Arrival){partner->number_, partner};\n}\n}");
    print_arrivals_visit(body, name_of(side, "leave"));
    print(body->out, "}");
}

void print_side_ending(Body *body, const Side *side) {
    if (!side->held || !reports_leaving(side)) return;
    if (side->queue) {
        print_each_partner(body, side);
        print_leaving(body, side, "partner");
        print(body->out, "}");
    } else {
        print_last_leaving(body, side);
    }
}
