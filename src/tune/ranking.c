#include "tune/ranking.h"

#include <math.h>
#include <string.h>

// A difference of fewer standard errors than this may be chance.
#define TIE_ERRORS 2.5
// A finalist that is so many behind the best leaves the race.
#define DROP_ERRORS 3.0

enum {
    ROUNDS_LEAST = 3,
    ROUNDS_FOR_WINNER = 5,
    ROUNDS_TO_TELL = 2,
    FAVOURITES = 3, // So many of the best reach the final even if they share a label.
};

bool ranking_is_tie(const Contest *contest, const Candidate *candidate) {
    if (candidate == contest_anchor(contest)) return false;
    Difference standing = candidate_standing(candidate);
    double lead = contest_lead(contest, candidate);
    if (lead > 0 && standing.rounds < ROUNDS_TO_TELL) return true;
    return fabs(lead) <= fmax(TIE_ERRORS * standing.error, contest_margin(contest));
}

bool ranking_is_ahead(const Contest *contest, const Candidate *left, const Candidate *right) {
    double excess = contest_excess(contest, left) - contest_excess(contest, right);
    if (excess != 0) return excess < 0;
    double first = contest_lead(contest, left), second = contest_lead(contest, right);
    bool first_wins = first > 0 && !ranking_is_tie(contest, left),
         second_wins = second > 0 && !ranking_is_tie(contest, right);
    if (first_wins != second_wins) return first_wins;
    const Candidate *anchor = contest_anchor(contest);
    return first_wins || (left != anchor && right != anchor) ? first > second : right != anchor;
}

static bool leads_on_figures(const Contest *contest, const Candidate *left, const Candidate *right) {
    double excess = contest_excess(contest, left) - contest_excess(contest, right);
    return excess != 0 ? excess < 0 : candidate_standing(left).size > candidate_standing(right).size;
}

typedef bool (*Order)(const Contest *contest, const Candidate *left, const Candidate *right);

static bool has_label(CandidateList list, const Candidate *candidate) {
    FOR_EACH(each, list) {
        if (strcmp((*each)->outline.plan.variant, candidate->outline.plan.variant) == 0) return true;
    }
    return false;
}

// Adds the best of those that `chosen` lacks, in their places, until it has `count`.
static void choose_best(const Contest *contest, Order order, CandidateList candidates, bool new_labels, uint32_t count,
                        CandidateList *chosen) {
    while (chosen->count < count) {
        Candidate *best = NULL;
        FOR_EACH(each, candidates) {
            bool taken = new_labels ? has_label(*chosen, *each) : candidates_include(*chosen, *each);
            if (!taken && candidate_is_sound(*each) && (!best || order(contest, *each, best))) best = *each;
        }
        if (!best) return;
        VECTOR_PUSH(contest->arena, chosen, best);
        Candidate **place = &chosen->items[chosen->count - 1];
        for (; place > chosen->items && order(contest, best, place[-1]); place--) place[0] = place[-1];
        *place = best;
    }
}

static CandidateList best_of(const Contest *contest, Order order, CandidateList candidates, uint32_t count) {
    CandidateList chosen = {0};
    choose_best(contest, order, candidates, true, count, &chosen);
    choose_best(contest, order, candidates, false, count, &chosen);
    return chosen;
}

CandidateList ranking_of(const Contest *contest, CandidateList candidates, uint32_t count) {
    return best_of(contest, ranking_is_ahead, candidates, count);
}

static void admit(const Contest *contest, CandidateList *list, Candidate *candidate) {
    if (!candidates_include(*list, candidate)) VECTOR_PUSH(contest->arena, list, candidate);
}

static CandidateList choose_finalists(const Contest *contest, uint32_t count) {
    CandidateList finalists = best_of(contest, leads_on_figures, contest->candidates, count), favourites = {0};
    choose_best(contest, leads_on_figures, contest->candidates, false, FAVOURITES, &favourites);
    FOR_EACH(each, favourites) admit(contest, &finalists, *each);
    admit(contest, &finalists, contest->leader);
    admit(contest, &finalists, contest->by_default);
    admit(contest, &finalists, contest->as_written);
    return finalists;
}

static bool is_beaten(const Contest *contest, const Candidate *finalist, const Candidate *best, uint32_t since) {
    if (finalist->fault || (contest_excess(contest, finalist) > 0 && contest_excess(contest, best) == 0)) return true;
    Difference lead = contest_compare(contest, finalist, best, since);
    return lead.rounds >= ROUNDS_LEAST && lead.size + DROP_ERRORS * lead.error < contest_margin(contest);
}

// Leaves in the field those who may yet prove better than the best, and the anchor. False if there are none.
static bool thin_out(Contest *contest, CandidateList *field, uint32_t since) {
    CandidateList best = best_of(contest, leads_on_figures, *field, 1);
    if (best.count == 0) return false;
    uint32_t kept = 0;
    bool open = false;
    FOR_EACH(each, *field) {
        bool rivals = *each != best.items[0] && !is_beaten(contest, *each, best.items[0], since);
        if (rivals || *each == best.items[0] || *each == contest_anchor(contest)) field->items[kept++] = *each;
        open |= rivals;
    }
    field->count = kept;
    return open;
}

CandidateList ranking_settle(Contest *contest, uint32_t count, uint32_t rounds, int64_t deadline) {
    CandidateList finalists = choose_finalists(contest, count), field = {0}, placed = contest->candidates;
    FOR_EACH(each, finalists) admit(contest, &field, *each);
    contest_prepare(contest, field);
    uint32_t since = contest->round + 1;
    for (uint32_t held = 1; held <= rounds || held <= ROUNDS_LEAST; held++) {
        int64_t started = contest_clock(contest);
        contest_round(contest, field);
        if (contest_is_interrupted(contest)) break;
        if (held < ROUNDS_LEAST) continue;
        FOR_EACH(each, finalists) contest_place(contest, *each, contest_anchor(contest), since);
        placed = finalists;
        CandidateList first = ranking_of(contest, finalists, 1);
        if (first.count) contest->leader = first.items[0];
        if (!thin_out(contest, &field, since) && held >= ROUNDS_FOR_WINNER) break;
        if (2 * contest_clock(contest) - started > deadline) break;
    }
    return ranking_of(contest, placed, count);
}
