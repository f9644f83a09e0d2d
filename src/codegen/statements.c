#include "codegen/instance.h"

// A place that is about to change, with every container on the way to it owned.
typedef struct Target {
    const char *place;
    bool lasting; // It is part of a variable.
} Target;

static const char *arena_of(Target target) { return target.lasting ? "turn->state_arena" : "turn->context.arena"; }

static void print_indexes(Body *body, const Expression *place, StringList *indexes) {
    if (place->operands.count) print_indexes(body, place->operands.items[0], indexes);
    if (place->kind != EXPRESSION_INDEX) return;
    const Expression *index = place->operands.items[1];
    const char *value = print_temporary(body, index->type, print_value(body, index));
    VECTOR_PUSH(body->module->arena, indexes, value);
}

static const char *print_entry(Body *body, const Type *type, Target map, const char *key) {
    Module *module = body->module;
    const char *entry = C(module, "entry%u", body->names++), *value = C(module, "value%u", body->names++);
    print(body->out, "%s *%s = %s.capacity ? %s : NULL;", c_type(module, type->entry), entry, map.place,
          c_find(module, type, map.place, key, c_hash(module, type->key, key)));
    print(body->out, "%s *%s = %s ? &%s->value_ : map_place(%s, &%s, %s, &%s, %d);", c_type(module, type->element),
          value, entry, entry, arena_of(map), map.place, c_descriptor(module, type), key, map.lasting);
    return C(module, "(*%s)", value);
}

static Target print_walk(Body *body, const Expression *place, const char *const **indexes) {
    Module *module = body->module;
    if (place->operands.count == 0) return (Target){print_view(body, place), place->kind == EXPRESSION_VARIABLE};
    const Type *type = place->operands.items[0]->type;
    Target outer = print_walk(body, place->operands.items[0], indexes);
    if (place->kind == EXPRESSION_FIELD)
        return (Target){C(module, "%s.%s", outer.place, c_field(module, type, place->index)), outer.lasting};
    const char *index = *(*indexes)++;
    if (type->kind == TYPE_MAP) return (Target){print_entry(body, type, outer, index), outer.lasting};
    print_bounds_check(body, place->span, index, c_length(module, type, outer.place));
    if (type->kind == TYPE_LIST)
        print(body->out, "if (UNLIKELY(!%s.capacity)) list_reserve(%s, &%s, %s, 0);", outer.place, arena_of(outer),
              outer.place, c_descriptor(module, type->element));
    return (Target){c_element(module, type, outer.place, index), outer.lasting};
}

static const char *print_room(Body *body, const Statement *append, Target list) {
    Module *module = body->module;
    const Type *type = append->place->type;
    print(body->out, "if (UNLIKELY(%s.count >= %s.capacity)) {", list.place, list.place);
    print_check(body, append->span, C(module, "%s.count >= CONTAINER_ITEMS_MAX", list.place), "REASON_TOO_LARGE");
    print(body->out, "list_reserve(%s, &%s, %s, %s.count + 1);\n}", arena_of(list), list.place,
          c_descriptor(module, type->element), list.place);
    return c_element(module, type, list.place, C(module, "%s.count++", list.place));
}

static void print_change(Body *body, const Statement *statement) {
    const Type *type = statement->value->type;
    const char *value = print_temporary(body, type, print_value(body, statement->value));
    StringList indexes = {0};
    VECTOR_PUSH(body->module->arena, &indexes, value);
    print_indexes(body, statement->place, &indexes);
    Target target = print_walk(body, statement->place, &(const char *const *){indexes.items + 1});
    if (statement->kind == STATEMENT_REMOVE) {
        print(body->out, "map_remove(%s, &%s, %s, &%s);", arena_of(target), target.place,
              c_descriptor(body->module, statement->place->type), value);
        return;
    }
    if (statement->kind == STATEMENT_DROP) {
        print(body->out, "list_drop(&%s, %u, %s);", target.place, statement->place->type->element->size, value);
        return;
    }
    if (statement->kind == STATEMENT_TRUNCATE) {
        print(body->out, "list_truncate(&%s, %s);", target.place, value);
        return;
    }
    (target.lasting ? print_keep : print_share)(body, type, value);
    print(body->out, "%s = %s;",
          statement->kind == STATEMENT_APPEND ? print_room(body, statement, target) : target.place, value);
}

static void print_if(Body *body, const Statement *statement) {
    print(body->out, "if (%s) {", print_value(body, statement->value));
    print_statements(body, statement->body);
    if (statement->otherwise.count) print(body->out, "} else {");
    print_statements(body, statement->otherwise);
    print(body->out, "}");
}

static void print_while(Body *body, const Statement *statement) {
    print(body->out, "for (;;) {");
    print(body->out, "if (!%s) break;", print_value(body, statement->value));
    print_statements(body, statement->body);
    print(body->out, "}");
}

// Opens the loop, and gives the item.
static const char *open_loop(Body *body, const Statement *statement, const Expression *list) {
    const char *piece = open_cutting(body, statement, list);
    if (piece) return piece;
    Module *module = body->module;
    const char *items = print_temporary(body, list->type, print_value(body, list));
    const char *index = C(module, "i%u", body->names++);
    print(body->out, "for (uint32_t %s = 0; %s < %s; %s++) {", index, index, c_length(module, list->type, items),
          index);
    return c_element(module, list->type, items, index);
}

static void print_for(Body *body, const Statement *statement, const Expression *list) {
    const Expression *const *parts = list->operands.items;
    if (list->kind == EXPRESSION_LET) {
        print_binding(body, list->local, print_value(body, parts[0]));
        print_for(body, statement, parts[1]);
        return;
    }
    if (list->kind == EXPRESSION_SELECT && list->type->kind == TYPE_LIST && parts[2]->kind == EXPRESSION_ZERO) {
        print(body->out, "if (%s) {", print_value(body, parts[0]));
        print_for(body, statement, parts[1]);
    } else {
        print_binding(body, statement->local, open_loop(body, statement, list));
        print_statements(body, statement->body);
    }
    print(body->out, "}");
}

static void print_try(Body *body, const Statement *statement) {
    const char *outer = body->failure, *abandoned = C(body->module, "abandoned%u", body->names++);
    body->failure = abandoned;
    print(body->out, "{");
    print_statements(body, statement->body);
    body->failure = outer;
    print(body->out, "}\nif (false) {\n%s:;", abandoned);
    print_statements(body, statement->otherwise);
    print(body->out, "}");
}

static void print_emission(Body *body, const Statement *statement, const char *stamp) {
    if (body->instance->burst) {
        print_burst_emission(body, statement);
        return;
    }
    print_emit(body, statement->port, statement->value, stamp);
    const Instance *instance = body->instance;
    if (instance->node->definition->outputs.items[statement->port].push)
        print(body->out, "state->pushed%u_++;", statement->port);
}

static void print_rejection(Body *body, const Statement *statement) {
    const Operator *source = graph_source_of(body->module->optimised->graph, body->instance->node->inputs.items[0]);
    print(body->out, "context_fail_text(&turn->context, %s);", print_value(body, statement->value));
    print(body->out, "turn_reject(turn, %u, stamp);\nreturn true;", source->endpoint);
}

static void print_statement(Body *body, const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_DECLARE: print_binding(body, statement->local, print_value(body, statement->value)); break;
    case STATEMENT_ASSIGN:
    case STATEMENT_APPEND:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_REMOVE: print_change(body, statement); break;
    case STATEMENT_EVALUATE: print_view(body, statement->value); break;
    case STATEMENT_IF: print_if(body, statement); break;
    case STATEMENT_WHILE: print_while(body, statement); break;
    case STATEMENT_FOR: print_for(body, statement, statement->value); break;
    case STATEMENT_BREAK: print(body->out, "break;"); break;
    case STATEMENT_CONTINUE: print(body->out, "continue;"); break;
    case STATEMENT_RETURN:
        if (statement->value) print(body->out, "*result = %s;", print_value(body, statement->value));
        print(body->out, "%s;", body->finish ? C(body->module, "goto %s", body->finish) : "return true");
        break;
    case STATEMENT_TRY: print_try(body, statement); break;
    case STATEMENT_FAIL:
        if (!statement->value) {
            print(body->out, "goto %s;", body->failure);
            break;
        }
        print(body->out, "context_fail_text(&turn->context, %s);", print_value(body, statement->value));
        print(body->out, "turn->site = %u;\ngoto %s;", module_site(body->module, statement->span), body->failure);
        break;
    case STATEMENT_EMIT: print_emission(body, statement, "stamp"); break;
    case STATEMENT_INSERT: print_emission(body, statement, "stamp_as(stamp, ITEM_ROW)"); break;
    case STATEMENT_RETRACT: print_emission(body, statement, "stamp_as(stamp, ITEM_RETRACTION)"); break;
    case STATEMENT_PUNCTUATE: print_punctuate(body, statement->port); break;
    case STATEMENT_ADVANCE:
        print(body->out, "%s_advance%u(turn, stamp, %s);", body->instance->prefix, statement->port,
              print_value(body, statement->value));
        break;
    case STATEMENT_REJECT: print_rejection(body, statement); break;
    case STATEMENT_LATE: print_late(body); break;
    case STATEMENT_HALT: print(body->out, "turn_stop(turn, stamp);"); break;
    case STATEMENT_WARN: print(body->out, "turn_warn(turn, stamp, %s);", print_view(body, statement->value)); break;
    }
}

void print_statements(Body *body, StatementList statements) {
    FOR_EACH(statement, statements) print_statement(body, *statement);
}
