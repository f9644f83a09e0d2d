// Tests once what would be tested twice:
//     guard(p) -> ... -> guard(p)                  =>   guard(p) -> ...
//     a <- guard(p) of q; b <- guard(p) of q       =>   r <- filter(p) of q; a <- r; b <- r
// The second is done only for a guard that one reader tests first, and so on every row: then no test is added.
#include "analysis/likeness.h"
#include "rewrite/driver.h"
#include "rewrite/guards.h"

typedef VECTOR(Reader) ReaderList;

// Its place, or else their count.
static uint32_t find_guard(GuardList guards, const Guard *wanted) {
    uint32_t at = 0;
    while (at < guards.count && !expressions_alike(guards.items[at].condition, wanted->condition)) at++;
    return at;
}

// Returns whether `repeat` is to go.
static bool judge(const Rewriting *rewriting, const Guard *repeat, const Guard *original) {
    bool allowed = !rewriting->optimised->plan.disabled[OPTIMISATION_REDUNDANCY];
    remark(rewriting->optimised, OPTIMISATION_REDUNDANCY, allowed, repeat->node, "conjunct %u repeats %s, %s",
           repeat->part, guard_name(rewriting, original),
           allowed ? "which is tested once for both" : "but this is switched off");
    return allowed;
}

void drop_repeated_guards(Rewriting *rewriting) {
    for (Sieve *sieve = rewriting->sieves; sieve < rewriting->sieves + rewriting->sieve_count; sieve++) {
        for (uint32_t i = sieve->guards.count; i-- > 0;) {
            uint32_t first = find_guard(sieve->guards, &sieve->guards.items[i]);
            if (first < i && judge(rewriting, &sieve->guards.items[i], &sieve->guards.items[first]))
                sieve_drop(sieve, i);
        }
    }
}

static bool can_share(const Rewriting *rewriting, Reader reader, const Guard *guard) {
    GuardList guards = sieve_at(rewriting, reader)->guards;
    uint32_t at = find_guard(guards, guard);
    return at < guards.count && (at == 0 || !rewriting->optimised->plan.disabled[OPTIMISATION_REORDERING]);
}

// A cheap test is worth an operator only on the way to a costly one that is common too.
static bool sharing_pays(const Rewriting *rewriting, GuardList leading, Reader other) {
    GuardList guards = sieve_at(rewriting, other)->guards;
    FOR_EACH(guard, leading) {
        if (find_guard(guards, guard) == guards.count) return false;
        if (guard->expense != EXPENSE_SLIGHT) return true;
    }
    return false;
}

static void share_among(Rewriting *rewriting, ReaderList readers);

// Returns the readers that are left on the same queue.
static ReaderList follow_leader(Rewriting *rewriting, ReaderList readers, Reader leader) {
    Arena *arena = rewriting->program->arena;
    GuardList leading = sieve_at(rewriting, leader)->guards;
    Guard guard = leading.items[0];
    ReaderList sharers = {0}, others = {0};
    FOR_EACH(reader, readers) {
        GuardList guards = sieve_at(rewriting, *reader)->guards;
        bool shares = guards.items == leading.items ||
                      (can_share(rewriting, *reader, &guard) && sharing_pays(rewriting, leading, *reader) &&
                       judge(rewriting, &guards.items[find_guard(guards, &guard)], &guard));
        ReaderList *list = shares ? &sharers : &others;
        VECTOR_PUSH(arena, list, *reader);
    }
    if (sharers.count < 2) return readers;
    uint32_t queue = add_filter(rewriting, sharers.items[0], (GuardList){&guard, 1, 1});
    FOR_EACH(reader, sharers) {
        Sieve *sieve = sieve_at(rewriting, *reader);
        sieve_drop(sieve, find_guard(sieve->guards, &guard));
        rewriting_connect(rewriting, *reader, queue);
    }
    share_among(rewriting, sharers);
    return others;
}

static void share_among(Rewriting *rewriting, ReaderList readers) {
    for (uint32_t i = 0; i < readers.count;) {
        uint32_t count = readers.count;
        if (sieve_at(rewriting, readers.items[i])->guards.count)
            readers = follow_leader(rewriting, readers, readers.items[i]);
        i = readers.count < count ? 0 : i + 1;
    }
}

void share_guards(Rewriting *rewriting) {
    const Graph *graph = rewriting->graph;
    for (uint32_t queue = 0, count = rewriting->program->queues.count; queue < count; queue++) {
        ReaderList readers = {0};
        FOR_EACH(reader, graph->queues[queue].readers) {
            if (reader->port < 2 && sieve_at(rewriting, *reader)->guards.count)
                VECTOR_PUSH(rewriting->program->arena, &readers, *reader);
        }
        share_among(rewriting, readers);
    }
}
