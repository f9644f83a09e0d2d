// Joins: what an arrival and its pairs emit. join_side.h keeps the rows.
// In a row's function, `matches` counts its pairs and `adding` says that it is no retraction.
#include "codegen/join_side.h"

// Prints matched0(turn, stamp, row) or the like, which emits with the stamp's weight.
static void print_clause(const Side *side, const char *name, const Expression *clause) {
    if (!clause) return;
    Instance *instance = side->instance;
    Module *module = instance->module;
    Scope scope = instance->node->join->scope;
    Body body = open_function(instance, C(module, "%s%u", name, side->port),
                              C(module, ", const %s *row", c_type(module, input_type(instance, side->port))));
    body_start(&body, scope, (StatementList){0});
    print_binding(&body, scope.items[side->port], "*row");
    print_emit(&body, 0, clause, "stamp");
    close_function(&body);
}

typedef enum Clause { MATCHED, UNMATCHED } Clause;

// Emits a clause, if the side has it, for the row that is bound to the side's local.
static void print_saying(Body *body, const Side *side, Clause clause, const char *condition, const char *kind) {
    if (!(clause == MATCHED ? side->given->matched : side->given->unmatched)) return;
    print(body->out, "if (%s && !%s_%s%u(turn, stamp_as(stamp, %s), &%s)) return false;", condition,
          side->instance->prefix, clause == MATCHED ? "matched" : "unmatched", side->port, kind,
          c_local(body, side->instance->node->join->scope.items[side->port]));
}

static void print_partner_after(Body *body, const Side *other) {
    print_saying(body, other, MATCHED, "adding && !partner->matches_", "ITEM_ROW");
    print(body->out, "partner->matches_ += adding;");
    if (!other->given->window.eager) return;
    print(body->out, "if (!adding && partner->matches_ && !--partner->matches_) {");
    print_saying(body, other, MATCHED, "true", "ITEM_RETRACTION");
    print_saying(body, other, UNMATCHED, "true", "ITEM_ROW");
    print(body->out, "}");
}

// Where keys alone decide and pairs give no rows, all the rows of a key share one fate. Then a row counts at most one
// match, and only the first or last of its group need tell the other side.
static void print_pair(Body *body, const Side *side, const Side *other) {
    const Join *join = side->instance->node->join;
    bool keys_decide = !join->yield && !join->condition, tells = join_side_speaks(other->given);
    print_binding(body, join->scope.items[other->port], "partner->row_");
    if (join->condition) print(body->out, "if (!%s) continue;", print_value(body, join->condition));
    if (other->given->window.eager)
        print_saying(body, other, UNMATCHED, "adding && !partner->matches_", "ITEM_RETRACTION");
    if (join->yield) print_emit(body, 0, join->yield, "stamp");
    print_saying(body, side, MATCHED, side->held ? "adding && !matches" : "!matches", "stamp_kind(stamp)");
    print(body->out, keys_decide ? "matches = 1;" : "matches++;");
    if (keys_decide) print(body->out, "if (!(%d && %s)) break;", tells, c_side_is_empty(side));
    if (tells) print_partner_after(body, other);
}

static void print_probe(Body *body, const Side *side, const Side *other) {
    Module *module = body->module;
    const char *present = "true";
    for (uint32_t i = 0; i < side->given->keys.count; i++)
        if (side->given->keys.items[i]->type->kind == TYPE_OPTIONAL)
            present = C(module, "%s && key.v%u_.present", present, i);
    print(body->out, "if (%s) {", present);
    print_each_match(body, other);
    print_pair(body, side, other);
    print(body->out, "}\n}\nif (matches) {");
    print_punctuate(body, 0);
    print(body->out, "}");
}

static void print_entering(Body *body, const Side *side) {
    Module *module = body->module;
    if (!side->queue) print(body->out, "%s *own;", c_type(module, side->groups.type->entry));
    print(body->out, "%s gone = {0};\nif (adding) {", c_type(module, side->held));
    print_side_opening(body, side);
    if (side->retractable) {
        print(body->out, "} else {");
        print_side_withdrawal(body, side);
        print_binding(body, side->instance->node->join->scope.items[side->port], "gone.row_");
    }
    print(body->out, "}");
}

static void print_settling(Body *body, const Side *side) {
    bool eager = side->given->window.eager;
    if (side->retractable) {
        print(body->out, "if (!adding) {");
        print_side_closing(body, side);
        print_saying(body, side, MATCHED, "gone.matches_", "ITEM_RETRACTION");
        if (eager) print_saying(body, side, UNMATCHED, "!gone.matches_", "ITEM_RETRACTION");
        print(body->out, "return true;\n}");
    }
    if (side->given->window.size.kind == POLICY_UNTIL) {
        print(body->out, "if (UNLIKELY(measure < %s)) {", c_progress(side->instance, 0));
        print_side_closing(body, side);
        print_saying(body, side, UNMATCHED, "!matches", "ITEM_ROW");
        print(body->out, "return true;\n}");
    }
    print_side_adding(body, side);
    if (eager) print_saying(body, side, UNMATCHED, "!matches", "ITEM_ROW");
}

static void print_row(const Side *side, const Side *other) {
    Instance *instance = side->instance;
    Module *module = instance->module;
    const Policy *size = &side->given->window.size;
    Body body = open_keyed_row(instance, side->port, instance->node->join->scope, side->given->keys);
    print_measure(&body, size, "measure");
    if (size->kind == POLICY_UNTIL) print(body.out, "int64_t measure = %s;", print_value(&body, size->measure));
    if (side->groups.type || other->groups.type)
        print(body.out, "uint64_t hash = %s;", c_hash(module, tuple_of(module, side->given->keys), "key"));
    print(body.out, "int64_t matches = 0;\nconst bool adding = %s;",
          side->retractable ? "stamp_kind(stamp) == ITEM_ROW" : "true");
    if (side->held) print_entering(&body, side);
    if (other->held) print_probe(&body, side, other);
    if (side->held)
        print_settling(&body, side);
    else
        print_saying(&body, side, UNMATCHED, "!matches", "stamp_kind(stamp)");
    close_function(&body);
}

static bool either_has(const Side sides[2], PolicyKind kind) {
    return sides[0].given->window.size.kind == kind || sides[1].given->window.size.kind == kind;
}

static void print_expiry(const Side sides[2]) {
    Body body = open_progress(sides->instance, 0);
    print(
        body.out,
        "for (;;) {\nconst Expiry *left = %s, *right = %s;\n"
        "if (left && (!right || left->until <= right->until)) {\n%s;\n} else if (right) {\n%s;\n} else {\nbreak;\n}\n}",
        c_side_due(&sides[0]), c_side_due(&sides[1]), c_side_expire(&sides[0], "left"),
        c_side_expire(&sides[1], "right"));
    close_function(&body);
}

static void print_ageing(const Side sides[2]) {
    Body body = open_event(sides->instance, EVENT_CLOCK);
    print(body.out, "int64_t measure = turn->context.clock;");
    for (uint32_t port = 0; port < 2; port++) print_side_ageing(&body, &sides[port]);
    close_function(&body);
}

static void print_table_filling(const Side sides[2], const Type *state) {
    instance_set_state(sides->instance, state);
    print_side_functions(&sides[1]);
    print_row(&sides[1], &sides[0]);
    print_expectation(sides->instance, 1, sides[1].groups, sides->instance->node->join->scope, sides[1].given->keys,
                      NULL);
}

static void print_side_expectation(const Side *side, const Side *other) {
    if (other->groups.type)
        print_expectation(side->instance, side->port, other->groups, side->instance->node->join->scope,
                          side->given->keys, c_side_expect(other));
}

static void print_clauses(const Side *side) {
    print_clause(side, "matched", side->given->matched);
    print_clause(side, "unmatched", side->given->unmatched);
}

static void print_looking_up(const Side sides[2], const Type *state) {
    Instance *instance = sides->instance;
    instance->state =
        C(instance->module, "const %s *state = turn->tables[%u];", c_type(instance->module, state), instance->member);
    print_clauses(&sides[0]);
    print_row(&sides[0], &sides[1]);
    print_side_expectation(&sides[0], &sides[1]);
}

void print_join(Instance *instance) {
    FieldList state = {0};
    Side sides[2];
    for (uint32_t port = 0; port < 2; port++) sides[port] = side_declare(instance, port, &state);
    add_field(instance->module, &state, "arrivals", &type_i64);
    if (instance->port_count == 1) {
        (instance->first_port ? print_table_filling : print_looking_up)(sides, record_of(instance->module, state));
        return;
    }
    instance_set_state(instance, record_of(instance->module, state));
    for (const Side *side = sides; side < sides + 2; side++) {
        print_clauses(side);
        print_side_functions(side);
    }
    for (uint32_t port = 0; port < 2; port++) {
        print_row(&sides[port], &sides[1 - port]);
        print_side_expectation(&sides[port], &sides[1 - port]);
    }
    if (either_has(sides, POLICY_UNTIL)) print_expiry(sides);
    if (either_has(sides, POLICY_TIME)) print_ageing(sides);

    Body body = open_event(instance, EVENT_END);
    for (uint32_t port = 0; port < 2; port++) print_side_ending(&body, &sides[port]);
    // On a cycle, rows can still arrive after the end of input.
    print(body.out, "__builtin_memset(state, 0, sizeof *state);");
    close_function(&body);
}
