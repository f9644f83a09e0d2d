// Puts the guards before one input in order:
//     guard(p) -> guard(q)   =>   guard(q) -> guard(p)
// Any order is safe. For independent tests the best is by rank, the time that a test takes for each row that it drops;
// without a profile, cheaper classes go first and each class stays as written. An order is spelt as the guards' places
// as written, such as 3-1-2.
#include "rewrite/driver.h"
#include "rewrite/guards.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Order {
    uint32_t count, places[GUARDS_MAX];
} Order;

// Stable.
static Order order_by(const double *keys, uint32_t count) {
    Order order = {.count = count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i;
        for (; at > 0 && keys[order.places[at - 1]] > keys[i]; at--) order.places[at] = order.places[at - 1];
        order.places[at] = i;
    }
    return order;
}

static Order guessed_order(GuardList guards) {
    double keys[GUARDS_MAX];
    for (uint32_t i = 0; i < guards.count; i++) keys[i] = guards.items[i].expense;
    return order_by(keys, guards.count);
}

// False if the profile knows none of them. Those that dropped no row go last.
static bool measured_order(const Profile *profile, GuardList guards, Order *order) {
    double keys[GUARDS_MAX];
    bool known = false;
    for (uint32_t i = 0; i < guards.count; i++) {
        const Measurement *seen = profile_find(profile, guards.items[i].node, guards.items[i].part);
        bool drops = seen && seen->rows_out < seen->rows_in;
        keys[i] = drops ? seen->seconds / (double)(seen->rows_in - seen->rows_out) : INFINITY;
        known |= drops;
    }
    if (known) *order = order_by(keys, guards.count);
    return known;
}

static const char *spelling_of(Arena *arena, const Order *order) {
    const char *spelling = arena_format(arena, "%u", order->places[0] + 1);
    for (uint32_t i = 1; i < order->count; i++) spelling = arena_format(arena, "%s-%u", spelling, order->places[i] + 1);
    return spelling;
}

// False unless it names each of `order->count` places once.
static bool read_order(const char *spelling, Order *order) {
    uint64_t seen = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        char *end = NULL;
        unsigned long place = strtoul(spelling, &end, 10);
        if (place < 1 || place > order->count || seen >> place & 1 || *end != (i + 1 < order->count ? '-' : '\0'))
            return false;
        seen |= (uint64_t)1 << place;
        order->places[i] = (uint32_t)place - 1;
        spelling = end + 1;
    }
    return true;
}

static Order moved(Order order, uint32_t from, uint32_t to) {
    uint32_t place = order.places[from];
    memmove(order.places + to + 1, order.places + to, (from - to) * sizeof place);
    order.places[to] = place;
    return order;
}

static uint32_t offer(Arena *arena, Knob *knob, Order order) {
    const char *spelling = spelling_of(arena, &order);
    for (uint32_t i = 0; i < knob->options.count; i++)
        if (strcmp(knob->options.items[i], spelling) == 0) return i;
    VECTOR_PUSH(arena, &knob->options, spelling);
    return knob->options.count - 1;
}

// A plan may name any order. Those offered for trial are the guess with each guard at the front, and with each costly
// one at the front of its class.
static Order choose_order(Optimised *optimised, GuardList guards, Order guess, Order preferred) {
    Arena *arena = optimised->written->arena;
    Knob knob = {.optimisation = OPTIMISATION_REORDERING, .node = guards.items[0].node};
    offer(arena, &knob, guess);
    for (uint32_t i = 1, first = 0; i < guards.count; i++) {
        Expense expense = guards.items[guess.places[i]].expense;
        if (expense != guards.items[guess.places[first]].expense) first = i;
        if (expense == EXPENSE_SLIGHT) continue;
        offer(arena, &knob, moved(guess, i, first));
        offer(arena, &knob, moved(guess, i, 0));
    }
    knob.chosen = offer(arena, &knob, preferred);
    const char *subject = guard_subject(arena, "order", &guards.items[0]);
    const char *wanted = plan_choice(&optimised->plan, arena_format(arena, "%s@%u", subject, knob.node));
    Order order = guess;
    if (wanted && read_order(wanted, &order)) offer(arena, &knob, order);
    read_order(knob.options.items[choose(optimised, knob, subject)], &order);
    return order;
}

static bool same_order(const Order *left, const Order *right) {
    return memcmp(left->places, right->places, left->count * sizeof *left->places) == 0;
}

static void order_sieve(Rewriting *rewriting, Sieve *sieve) {
    Optimised *optimised = rewriting->optimised;
    Arena *arena = rewriting->program->arena;
    GuardList guards = sieve->guards, ordered = {0};
    Order guess = guessed_order(guards), preferred = guess;
    if (guards.items[guess.places[guards.count - 1]].expense == EXPENSE_SLIGHT) return;
    if (optimised->plan.disabled[OPTIMISATION_REORDERING]) {
        remark(optimised, OPTIMISATION_REORDERING, false, guards.items[0].node,
               "switched off, so its conjuncts are tested as written");
        return;
    }
    bool measured = measured_order(optimised->plan.profile, guards, &preferred), changes = false;
    Order order = choose_order(optimised, guards, guess, preferred);
    const char *names = "";
    for (uint32_t i = 0; i < order.count; i++) {
        VECTOR_PUSH(arena, &ordered, guards.items[order.places[i]]);
        names = arena_format(arena, "%s%s%s", names, i ? ", " : "", guard_name(rewriting, &ordered.items[i]));
        changes |= order.places[i] != i;
    }
    const char *ground = !same_order(&order, &preferred) ? "as the plan says"
                         : measured                      ? "by measured time for each row dropped"
                                                         : "cheapest first";
    remark(optimised, OPTIMISATION_REORDERING, changes, guards.items[0].node, "%s, %s: %s",
           changes ? "the tests go" : "the tests already stand", ground, names);
    sieve->guards = ordered;
    sieve->disturbed |= changes;
    sieve->measurable = true;
}

void order_guards(Rewriting *rewriting) {
    for (uint32_t i = 0; i < rewriting->sieve_count; i++)
        if (rewriting->sieves[i].guards.count > 1) order_sieve(rewriting, &rewriting->sieves[i]);
}
