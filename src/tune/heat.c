#include "tune/heat.h"

#include "tune/ranking.h"

// By round: a challenger stays if its lead, plus this many standard errors, reaches the margin.
static const double benefit_of_doubt[] = {0.7, 0.2, -0.3, -0.8, -1.3};
// It wins at once with so many to spare.
#define CLEAR_ERRORS 2.5
// Between two that both break the limits, a smaller difference than this is none.
#define EXCESS_MARGIN 0.1

enum {
    ROUNDS_MAX = COUNT_OF(benefit_of_doubt),
    ROUNDS_TO_WIN = 3, // In fewer, one trial of the leader's that was held up would decide.
};

typedef enum Verdict { VERDICT_LOST, VERDICT_OPEN, VERDICT_WON } Verdict;

static Verdict judge(const Contest *contest, const Candidate *challenger, uint32_t since) {
    Difference lead = contest_compare(contest, challenger, contest->leader, since);
    if (challenger->fault) return VERDICT_LOST;
    if (lead.rounds == 0) return VERDICT_OPEN;
    double own = contest_excess(contest, challenger), other = contest_excess(contest, contest->leader);
    if (own > 0 || other > 0) {
        if (own > 0 && own > other - EXCESS_MARGIN) return VERDICT_LOST;
        return lead.rounds >= ROUNDS_TO_WIN ? VERDICT_WON : VERDICT_OPEN;
    }
    double spare = lead.size - contest_margin(contest);
    if (spare + benefit_of_doubt[lead.rounds - 1] * lead.error < 0) return VERDICT_LOST;
    bool clear = lead.rounds >= ROUNDS_TO_WIN && spare > CLEAR_ERRORS * lead.error;
    return clear || lead.rounds == ROUNDS_MAX ? VERDICT_WON : VERDICT_OPEN;
}

// Leaves in the field the leader, who is first, and those still open. Gives the best that won, or NULL.
static Candidate *thin_out(const Contest *contest, CandidateList *field, uint32_t since) {
    Candidate *winner = NULL;
    uint32_t kept = 1;
    for (uint32_t i = 1; i < field->count; i++) {
        Candidate *challenger = field->items[i];
        contest_place(contest, challenger, contest->leader, since);
        Verdict verdict = judge(contest, challenger, since);
        if (verdict == VERDICT_OPEN) field->items[kept++] = challenger;
        if (verdict == VERDICT_WON && candidate_is_sound(challenger) &&
            (!winner || ranking_is_ahead(contest, challenger, winner)))
            winner = challenger;
    }
    field->count = kept;
    return winner;
}

static void replace_leader(Contest *contest) {
    CandidateList rest = ranking_of(contest, contest->candidates, 1);
    contest->leader = rest.count ? rest.items[0] : contest_anchor(contest);
    contest->leader->placed = true;
}

void heat_run(Contest *contest, CandidateList challengers, int64_t deadline) {
    CandidateList field = {0};
    VECTOR_PUSH(contest->arena, &field, contest->leader);
    FOR_EACH(each, challengers) {
        if (!candidates_include(field, *each)) VECTOR_PUSH(contest->arena, &field, *each);
    }
    contest_prepare(contest, field);
    uint32_t since = contest->round + 1;
    Candidate *winner = NULL;
    for (uint32_t round = 1; round <= ROUNDS_MAX; round++) {
        contest_round(contest, field);
        winner = thin_out(contest, &field, since);
        if (winner || field.count == 1 || contest->leader->fault) break;
        if (round >= ROUNDS_TO_WIN && contest_clock(contest) >= deadline) break;
    }
    if (winner) contest->leader = winner;
    if (contest->leader->fault) replace_leader(contest);
}

void heat_run_first(Contest *contest) {
    contest->leader = contest_anchor(contest);
    contest->leader->placed = true;
    heat_run(contest, (CandidateList){&contest->as_written, 1, 1}, INT64_MAX);
}
