// The join template. An arrival is tried against every row in the other side's window.
#include "reference/windows.h"

enum { SIDE_COUNT = 2 };

static void prepare(Node *node) {
    const Join *join = node->written->join;
    Windows **sides = node->state = ARENA_ARRAY(&node->engine->lasting, Windows *, SIDE_COUNT);
    for (uint32_t port = 0; port < SIDE_COUNT; port++) {
        Window window = join->sides[port].window;
        // No row of these pushes out another, so they may as well lie apart.
        window.per_key |= window.size.kind == POLICY_ALL || window.size.kind == POLICY_UNTIL;
        sides[port] = windows_create((Windows){
            .node = node, .scope = join->scope, .port = port, .policies = window, .keys = join->sides[port].keys});
    }
}

static Windows *side(const Node *node, uint32_t port) { return ((Windows **)node->state)[port]; }

static const JoinSide *clauses(const Node *node, uint32_t port) { return &node->written->join->sides[port]; }

// Emits the value of a clause, if the join has it.
static bool emit_clause(Node *node, Frame *frame, const Expression *clause, ItemKind kind) {
    const void *row = clause ? evaluate(frame, clause) : NULL;
    if (row) node_emit(node, 0, kind, row);
    return row || !clause;
}

static bool emit_alone(Node *node, uint32_t port, const Held *held, const Expression *clause, ItemKind kind) {
    uint32_t mark = node->engine->interpreter.temporary_count;
    Frame frame = node_frame(node, node->written->join->scope, port, held->row);
    bool succeeded = emit_clause(node, &frame, clause, kind);
    node->engine->interpreter.temporary_count = mark;
    return succeeded;
}

static bool leave(Node *node, uint32_t port, HeldList rows) {
    const JoinSide *own = clauses(node, port);
    FOR_EACH(held, rows)
        if (!(*held)->matches && !own->window.eager && !emit_alone(node, port, *held, own->unmatched, ITEM_ROW))
            return false;
    return true;
}

static bool insert_pair(Node *node, Frame *frame, uint32_t port, Held *arrival, Held *partner) {
    const JoinSide *other = clauses(node, 1 - port);
    bool arrival_is_new = arrival->matches++ == 0, partner_is_new = partner->matches++ == 0;
    return emit_clause(node, frame, partner_is_new && other->window.eager ? other->unmatched : NULL, ITEM_RETRACTION) &&
           emit_clause(node, frame, node->written->join->yield, ITEM_ROW) &&
           emit_clause(node, frame, arrival_is_new ? clauses(node, port)->matched : NULL, ITEM_ROW) &&
           emit_clause(node, frame, partner_is_new ? other->matched : NULL, ITEM_ROW);
}

static bool retract_pair(Node *node, Frame *frame, uint32_t port, Held *arrival, Held *partner) {
    const JoinSide *own = clauses(node, port), *other = clauses(node, 1 - port);
    bool arrival_is_new = arrival->matches++ == 0 && join_side_keeps_nothing(own);
    bool partner_is_left = other->window.eager && partner->matches > 0 && --partner->matches == 0;
    return emit_clause(node, frame, node->written->join->yield, ITEM_RETRACTION) &&
           emit_clause(node, frame, arrival_is_new ? own->matched : NULL, ITEM_RETRACTION) &&
           emit_clause(node, frame, partner_is_left ? other->matched : NULL, ITEM_RETRACTION) &&
           emit_clause(node, frame, partner_is_left ? other->unmatched : NULL, ITEM_ROW);
}

static bool try_pair(Node *node, uint32_t port, Held *arrival, Held *partner, ItemKind kind) {
    const Join *join = node->written->join;
    if (value_compare(side(node, port)->key_type, arrival->key, partner->key) != 0) return true;
    Frame frame = node_frame(node, join->scope, port, arrival->row);
    frame.locals[1 - port].value = (void *)partner->row;
    if (join->condition) {
        const bool *holds = evaluate(&frame, join->condition);
        if (!holds || !*holds) return holds != NULL;
    }
    return (kind == ITEM_ROW ? insert_pair : retract_pair)(node, &frame, port, arrival, partner);
}

static bool has_absent_part(const Type *tuple, const void *key) {
    for (uint32_t i = 0; i < tuple->count; i++) {
        const Type *type = tuple->fields[i].type;
        if (type->kind == TYPE_OPTIONAL && !optional_present(type, record_field(tuple, key, i))) return true;
    }
    return false;
}

static bool pair(Node *node, uint32_t port, Held *arrival, ItemKind kind) {
    if (has_absent_part(side(node, port)->key_type, arrival->key)) return true;
    const Holding *others = windows_find(side(node, 1 - port), arrival->key);
    uint32_t mark = node->engine->interpreter.temporary_count;
    for (uint32_t i = 0; others && i < others->rows.count; i++) {
        if (!try_pair(node, port, arrival, *holding_at(others, i), kind)) return false;
        node->engine->interpreter.temporary_count = mark;
    }
    if (arrival->matches) node_punctuate(node, 0);
    return true;
}

static Held *take_out(Windows *windows, Holding *holding, uint32_t index) {
    Held *held = *holding_at(holding, index);
    for (; index > 0; index--) *holding_at(holding, index) = *holding_at(holding, index - 1);
    ring_drop_first(&holding->rows);
    if (!holding->rows.count) windows_close(windows, held->key);
    return held;
}

static bool withdraw(Node *node, uint32_t port, Held *arrival) {
    const JoinSide *own = clauses(node, port);
    Holding *holding = windows_find(side(node, port), arrival->key);
    for (uint32_t i = 0; holding && i < holding->rows.count; i++) {
        if (value_compare(node_input_type(node, port), (*holding_at(holding, i))->row, arrival->row) != 0) continue;
        const Held *gone = take_out(side(node, port), holding, i);
        const Expression *standing = gone->matches ? own->matched : own->window.eager ? own->unmatched : NULL;
        arrival->row = gone->row;
        return pair(node, port, arrival, ITEM_RETRACTION) && emit_alone(node, port, gone, standing, ITEM_RETRACTION);
    }
    return interpreter_fail(&node->engine->interpreter, node->written->span, REASON_NO_SUCH_ROW);
}

static bool has_expired(const Node *node, uint32_t port, const Held *held) {
    return clauses(node, port)->window.size.kind == POLICY_UNTIL && node->progress[0] > held->size_measure.integer;
}

static bool take(Node *node, uint32_t port, Item item) {
    if (item.kind == ITEM_PUNCTUATION) return true;
    const JoinSide *own = clauses(node, port);
    Windows *windows = side(node, port);
    Held *held = windows_admit(windows, item.row);
    if (!held) return false;
    if (join_side_keeps_nothing(own) || has_expired(node, port, held))
        return pair(node, port, held, item.kind) &&
               (held->matches || emit_alone(node, port, held, own->unmatched, item.kind));
    if (item.kind == ITEM_RETRACTION) return withdraw(node, port, held);
    Holding *holding = windows_open(windows, held->key);
    if (!leave(node, port, holding_make_room(windows, holding, held)) || !pair(node, port, held, ITEM_ROW))
        return false;
    holding_add(windows, holding, held);
    return held->matches || !own->window.eager || emit_alone(node, port, held, own->unmatched, ITEM_ROW);
}

static int compare_expiries(const void *left, const void *right) {
    const Held *first = *(Held *const *)left, *second = *(Held *const *)right;
    if (first->size_measure.integer != second->size_measure.integer)
        return first->size_measure.integer < second->size_measure.integer ? -1 : 1;
    return (first->serial > second->serial) - (first->serial < second->serial);
}

static HeldList take_expired(Node *node, uint32_t port) {
    Windows *windows = side(node, port);
    HeldList expired = {0};
    Holding *holding;
    for (uint32_t index = 0;
         windows->policies.size.kind == POLICY_UNTIL && (holding = windows_next(windows, &index));) {
        for (uint32_t i = 0; i < holding->rows.count;) {
            if (has_expired(node, port, *holding_at(holding, i))) {
                Held *held = take_out(windows, holding, i);
                VECTOR_PUSH(&node->engine->heap, &expired, held);
            } else {
                i++;
            }
        }
    }
    items_sort(expired.items, expired.count, sizeof(Held *), compare_expiries);
    return expired;
}

static bool take_progress(Node *node, uint32_t port, int64_t now) {
    (void)now;
    if (port > 0) return true;
    HeldList expired[SIDE_COUNT] = {take_expired(node, 0), take_expired(node, 1)};
    while (expired[0].count || expired[1].count) {
        bool right = !expired[0].count || (expired[1].count && expired[1].items[0]->size_measure.integer <
                                                                   expired[0].items[0]->size_measure.integer);
        expired[right].count--;
        if (!leave(node, right, (HeldList){expired[right].items++, 1, 1})) return false;
    }
    return true;
}

static bool watch_clock(Node *node) {
    return leave(node, 0, windows_expire(side(node, 0))) && leave(node, 1, windows_expire(side(node, 1)));
}

static bool end(Node *node) {
    for (uint32_t port = 0; port < SIDE_COUNT; port++) {
        HeldList rows = windows_all_rows(side(node, port));
        side(node, port)->holdings = (Map){0};
        if (!leave(node, port, rows)) return false;
    }
    return true;
}

static void relocate(Node *node) {
    for (uint32_t port = 0; port < SIDE_COUNT; port++) windows_relocate(side(node, port));
}

const Behaviour behaviour_join = {.prepare = prepare,
                                  .clock = watch_clock,
                                  .take = take,
                                  .progress = take_progress,
                                  .end = end,
                                  .relocate = relocate};
