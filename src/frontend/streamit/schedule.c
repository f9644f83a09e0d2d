// Finds how often each node fires in a round and before the first, when each message is due, and whether the graph can
// run at all. A channel with a dynamic rate ties nothing together here.
//
// All of it rests on *demand*: given how often some nodes are to fire, the fewest firings of the others that allow it.
#include "frontend/streamit/network.h"
#include "support/balance.h"

#include <inttypes.h>

// Bounds on the work of timing one link, and of looking for a deadlock, in visits to a node.
#define TIMING_VISITS_MAX 200000000
#define TRIAL_VISITS_MAX 2000000

static void report_imbalance(Unit *unit, const Balance *balance, const End *input) {
    const Node *to = &unit->network->nodes.items[input->node], *from = &unit->network->nodes.items[input->other->node];
    uint64_t given = balance->firings[input->other->node] * input->other->rate.least;
    uint64_t taken = balance->firings[input->node] * input->rate.least, common = greatest_common_divisor(given, taken);
    if (streamit_fault(unit, to->span,
                       "the rates cannot balance: for every %" PRIu64 " that %s takes from %s, it is given %" PRIu64,
                       taken / common, to->name, from->name, given / common))
        diagnose_hint(unit->diagnostics, "each branch must give the joiner its weight's worth in the same time");
}

static void find_round(Unit *unit) {
    Network *network = unit->network;
    VECTOR(BalanceEdge) edges = {0};
    EndList inputs = {0};
    FOR_EACH(node, network->nodes) {
        FOR_EACH(each, node->inputs) {
            End *input = *each;
            if (!rate_is_fixed(input->rate) || !rate_is_fixed(input->other->rate)) continue;
            VECTOR_PUSH(unit->arena, &inputs, input);
            VECTOR_PUSH(unit->arena, &edges,
                        (BalanceEdge){input->other->node, input->node, input->other->rate.least, input->rate.least});
        }
    }
    Balance balance = balance_solve(unit->arena, network->nodes.count, edges.items, edges.count);
    for (uint32_t i = 0; i < inputs.count; i++) {
        const End *input = inputs.items[i];
        if (balance.outcome == BALANCE_IMPOSSIBLE && i == balance.edge) report_imbalance(unit, &balance, input);
        if (balance.outcome == BALANCE_FOUND ? balance.firings[input->node] * input->rate.least > ROUND_ITEMS_MAX
                                             : i == balance.edge)
            streamit_fault(unit, network->nodes.items[input->node].span,
                           "the rates balance only in a round of more than %d items", ROUND_ITEMS_MAX);
    }
    for (uint32_t i = 0; i < network->nodes.count; i++) network->nodes.items[i].firings = balance.firings[i];
}

// How often the channel's writer must fire for its reader to fire so often.
static int64_t channel_needs(const End *input, int64_t firings) {
    if (firings <= 0 || !channel_is_fixed(input)) return 0;
    int64_t items = firings == 1 ? 0 : input->first_rate.least + (firings - 2) * input->rate.least + input->peek;
    if (items < input->first_peek) items = input->first_peek;
    items -= input->enqueued.count;
    int64_t first = input->other->first_rate.least, push = input->other->rate.least;
    return items <= 0 ? 0 : items <= first ? 1 : 2 + (items - first - 1) / push;
}

static int64_t staircase_at(const Staircase *stairs, int64_t step) {
    int64_t lead = stairs->table.count - stairs->period;
    if (step < lead) return stairs->table.items[step];
    return stairs->table.items[lead + (step - lead) % stairs->period] + (step - lead) / stairs->period * stairs->stride;
}

// How often the sender must fire before no message can come for the receiver's firings so far.
static int64_t link_needs(const Link *link, int64_t firings) {
    if (firings <= 0) return 0;
    if (link->downstream) return staircase_at(&link->demand, firings) - link->outbox.least_latency;
    int64_t low = 0, high = 1;
    while (staircase_at(&link->demand, high) < firings) high *= 2;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        *(staircase_at(&link->demand, middle) < firings ? &low : &high) = middle;
    }
    return low - link->outbox.least_latency;
}

// In a graph that deadlocks, demand grows without end; this keeps its products within 64 bits.
static bool raise_to(int64_t *firings, int64_t needed) {
    if (needed <= *firings || *firings == INT32_MAX) return false;
    *firings = needed < INT32_MAX ? needed : INT32_MAX;
    return true;
}

// Raises `firings` until each node has what it needs. Going round a loop adds nothing unless the loop deadlocks, so
// a pass for each way back is enough.
static void meet_demand(const Network *network, int64_t *firings, uint32_t link_count) {
    bool again = true;
    for (uint32_t pass = 0, ways_back = 0; again && pass <= ways_back + link_count; pass++) {
        again = false;
        for (uint32_t node = network->nodes.count; node-- > 0;) {
            FOR_EACH(input, network->nodes.items[node].inputs) {
                uint32_t writer = (*input)->other->node;
                ways_back += pass == 0 && writer >= node;
                again |= raise_to(&firings[writer], channel_needs(*input, firings[node])) && writer >= node;
            }
        }
        for (const Link *link = network->links.items; link_count && link < network->links.items + link_count; link++)
            again |= raise_to(&firings[link->sender], link_needs(link, firings[link->receiver]));
    }
}

static void mark_ancestors(const Network *network, uint32_t node, bool *marks) {
    if (marks[node]) return;
    marks[node] = true;
    FOR_EACH(input, network->nodes.items[node].inputs)
        if (channel_is_fixed(*input)) mark_ancestors(network, (*input)->other->node, marks);
}

// Demand repeats with the round once all that feeds `lower` is past its first firing. False if `upper` is none of that.
static bool time_link(Unit *unit, Link *link, bool downstream) {
    const Network *network = unit->network;
    uint32_t upper = downstream ? link->sender : link->receiver, lower = downstream ? link->receiver : link->sender;
    uint32_t count = network->nodes.count, settled = 0;
    bool *feeds = ARENA_ARRAY(unit->arena, bool, count);
    mark_ancestors(network, lower, feeds);
    if (!feeds[upper] || upper == lower) return false;
    link->downstream = downstream;
    Staircase *stairs = &link->demand;
    *stairs = (Staircase){.period = (int64_t)network->nodes.items[lower].firings,
                          .stride = (int64_t)network->nodes.items[upper].firings};
    int64_t *firings = ARENA_ARRAY(unit->arena, int64_t, count);
    for (int64_t left = stairs->period; left > 0 && !unit->muted; left -= settled == count) {
        firings[lower] = stairs->table.count;
        meet_demand(network, firings, 0);
        VECTOR_PUSH(unit->arena, &stairs->table, firings[upper]);
        while (settled < count && (!feeds[settled] || firings[settled] >= 2)) settled++;
        if ((uint64_t)stairs->table.count * (count + 200) > TIMING_VISITS_MAX)
            streamit_fault(unit, link->outbox.span, "the round is too long for this message to be timed");
    }
    return true;
}

static void add_link(Unit *unit, Link link) {
    const Node *sender = &unit->network->nodes.items[link.sender],
               *receiver = &unit->network->nodes.items[link.receiver];
    const Type *sent = sender->filter->blueprint->definition->outputs.items[link.outbox.port].type;
    Span span = link.outbox.span;
    if (receiver->filter->message != sent)
        streamit_fault(unit, receiver->span, "the receivers of one portal must agree in their handlers' types");
    if (!time_link(unit, &link, link.sender < link.receiver) && !time_link(unit, &link, link.sender > link.receiver))
        streamit_fault(unit, span, "no path of fixed rates leads from %s to its receiver %s, or back", sender->name,
                       receiver->name);
    if (!link.downstream && link.outbox.least_latency < 0)
        streamit_fault(unit, span, "a message to %s, which is upstream, cannot have a negative latency",
                       receiver->name);
    VECTOR_PUSH(unit->arena, &unit->network->links, link);
}

static void find_links(Unit *unit, uint32_t sender) {
    const Network *network = unit->network;
    FOR_EACH(outbox, network->nodes.items[sender].filter->blueprint->outboxes) {
        for (uint32_t receiver = 0; receiver < network->nodes.count; receiver++) {
            const Filter *filter = network->nodes.items[receiver].filter;
            for (uint32_t i = 0; filter && i < filter->instance.portals.count && !unit->muted; i++)
                if (filter->instance.portals.items[i] == outbox->portal)
                    add_link(unit, (Link){.sender = sender, .receiver = receiver, .outbox = *outbox});
        }
    }
}

static const Link *blocking_link(const Network *network, const int64_t *fired, uint32_t node, int64_t firings) {
    FOR_EACH(link, network->links)
        if (link->receiver == node && link_needs(link, firings) > fired[link->sender]) return link;
    return NULL;
}

static const End *blocking_input(const Network *network, const int64_t *fired, uint32_t node, int64_t firings) {
    FOR_EACH(input, network->nodes.items[node].inputs)
        if (channel_needs(*input, firings) > fired[(*input)->other->node]) return *input;
    return NULL;
}

// Fires the node as often as it can, up to `wanted`.
static bool advance(const Network *network, int64_t *fired, uint32_t node, int64_t wanted) {
    int64_t before = fired[node];
    for (int64_t leap = 1; leap > 0;) {
        int64_t firings = fired[node] + leap;
        bool can = firings <= wanted && !blocking_input(network, fired, node, firings) &&
                   !blocking_link(network, fired, node, firings);
        if (can) fired[node] = firings;
        leap = can ? leap * 2 : leap / 2;
    }
    return fired[node] > before;
}

// The first node that is stuck waits for nothing before it, and so for a way back or a message.
static void report_deadlock(Unit *unit, const int64_t *fired, uint32_t stuck) {
    const Network *network = unit->network;
    const Node *node = &network->nodes.items[stuck];
    const Link *link = blocking_link(network, fired, stuck, fired[stuck] + 1);
    const End *input = blocking_input(network, fired, stuck, fired[stuck] + 1);
    if (link && streamit_fault(unit, link->outbox.span,
                               "this message would deadlock: %s must wait for it, and the sender for %s", node->name,
                               node->name))
        diagnose_hint(unit->diagnostics, "give it a greater latency");
    if (input && streamit_fault(unit, node->span,
                                "this feedback loop would deadlock: its joiner stops after %" PRId64 " firing%s",
                                fired[stuck], fired[stuck] == 1 ? "" : "s"))
        diagnose_hint(unit->diagnostics, "it needs more than the %u item%s enqueued", input->enqueued.count,
                      input->enqueued.count == 1 ? "" : "s");
}

// A graph that gets through one round is back where it was, and so gets through all.
static void check_liveness(Unit *unit, const int64_t *wanted) {
    const Network *network = unit->network;
    int64_t *fired = ARENA_ARRAY(unit->arena, int64_t, network->nodes.count);
    bool moved = true;
    for (uint64_t visits = 0; moved; visits += network->nodes.count) {
        if (visits > TRIAL_VISITS_MAX) return;
        moved = false;
        for (uint32_t node = 0; node < network->nodes.count; node++)
            moved |= advance(network, fired, node, wanted[node]);
    }
    for (uint32_t node = 0; node < network->nodes.count; node++)
        if (fired[node] < wanted[node] && !unit->muted) report_deadlock(unit, fired, node);
}

// The start-up is what one round needs beyond its own firings.
static void find_startup(Unit *unit) {
    Network *network = unit->network;
    int64_t *wanted = ARENA_ARRAY(unit->arena, int64_t, network->nodes.count);
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        const Node *node = &network->nodes.items[i];
        wanted[i] = (int64_t)node->firings + (node->filter && node->filter->instance.stream->prework);
    }
    meet_demand(network, wanted, network->links.count);
    check_liveness(unit, wanted);
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        Node *node = &network->nodes.items[i];
        node->startup = (uint64_t)wanted[i] - node->firings;
        if (node->startup > ROUND_ITEMS_MAX)
            streamit_fault(unit, node->span, "this would have to fire more than %d times before the first round",
                           ROUND_ITEMS_MAX);
    }
}

void streamit_network_schedule(Unit *unit) {
    Network *network = unit->network;
    find_round(unit);
    if (!unit->muted) find_startup(unit);
    for (uint32_t node = 0; node < network->nodes.count && !unit->muted; node++)
        if (network->nodes.items[node].filter) find_links(unit, node);
    if (network->links.count && !unit->muted) find_startup(unit);
}
