#include "tune/search.h"

#include "tune/heat.h"
#include "tune/moves.h"
#include "tune/ranking.h"

#include <math.h>
#include <string.h>

#define PROMISE_OF_HINT 1000.0
#define PROMISE_OF_MERGER 8.0
#define PROMISE_OF_GOOD_MOVE 1.0
#define PROMISE_OF_SECOND_CHANCE 0.04
#define PROMISE_LEAST 0.02
// Latency and memory follow the sizes above all, so those go first while the leader is over a limit.
#define URGENCY_OF_SIZES 20.0
// What is left of a move's promise after each loss.
#define LOSS_DISCOUNT 0.25
// A plan that was this far behind in its one trial may just have been unlucky.
#define UNLUCKY_LEAD (-0.25)
// A lead of this much over a familiar run's winner shows that things have changed.
#define SURPRISING_LEAD 0.1
// With so many standard errors to spare, since a leader is the luckiest of several.
#define SURPRISING_ERRORS 2.5

enum { TRIALS_FOR_A_MOVE = 2, HOPEFUL_ENTRIES = 24, CHANCE_TURNS = 2, CHANCE_TURNS_TO_FILL = 8 };

// Which moves a heat takes: a bit for each kind, and one for any move that the ranking needs to be full.
enum {
    TAKE_HINTS = 1 << MOVE_HINT,
    TAKE_DATA_MOVES = 1 << MOVE_CHOICE | 1 << MOVE_STATE,
    TAKE_FILLERS = TAKE_HINTS << 1,
    TAKE_ALL = 2 * TAKE_FILLERS - 1,
};

typedef struct Lesson {
    const char *move;
    uint32_t losses; // In a row.
} Lesson;

typedef struct Search {
    Contest *contest;
    const SearchSettings *settings;
    Space space;
    int64_t deadline;
    MoveList moves;
    const Candidate *origin; // The leader that the moves are from.
    uint32_t chance_turns;   // Since then.
    uint64_t seed;
    VECTOR(Lesson) lessons;
    const Candidate *remembered; // A familiar run's winner, for as long as it holds its own.
} Search;

// The challengers of the next heat.
typedef struct Lineup {
    MoveList moves;
    CandidateList candidates;
    uint32_t compiles, entered;
    uint32_t labels_lacking, plans_lacking; // To fill the ranking.
} Lineup;

static Lesson *find_lesson(const Search *search, const char *move) {
    FOR_EACH(lesson, search->lessons) {
        if (move && strcmp(lesson->move, move) == 0) return lesson;
    }
    return NULL;
}

static double promise_of(const Search *search, const Move *move) {
    const Lesson *lesson = find_lesson(search, move->name);
    if (!lesson) return move->promise;
    return lesson->losses ? move->promise * pow(LOSS_DISCOUNT, lesson->losses) : PROMISE_OF_GOOD_MOVE;
}

static bool adds_compile(const Search *search, const Lineup *lineup, const Candidate *candidate) {
    if (!candidate || contest_has_compiled(search->contest, candidate)) return false;
    FOR_EACH(other, lineup->candidates) {
        if ((*other)->outline.code == candidate->outline.code) return false;
    }
    return true;
}

// In microseconds. The first compile of a batch bears its share of the wait, and the others fill idle processors. Only
// entering a move tells whether it needs one, and that is not free either, so after some tries hope gives out.
static double cost_of(const Search *search, const Lineup *lineup, const Move *move) {
    const Contest *contest = search->contest;
    uint32_t batch = search->space.processors < HEAT_CHALLENGERS_MAX ? search->space.processors : HEAT_CHALLENGERS_MAX;
    bool compiles =
        move->candidate ? adds_compile(search, lineup, move->candidate) : lineup->entered >= HOPEFUL_ENTRIES;
    double wait = compiles && lineup->compiles % batch == 0 ? (double)contest->compile_time / batch : 0;
    return 1 + TRIALS_FOR_A_MOVE * contest->trial_seconds * 1e6 + wait;
}

static bool fills_ranking(const Lineup *lineup, const Move *move) {
    return lineup->candidates.count < (move->kind == MOVE_WIDTHS ? lineup->labels_lacking : lineup->plans_lacking);
}

static bool has_time_for(const Search *search, const Lineup *lineup, const Move *move) {
    const Contest *contest = search->contest;
    uint32_t compiles = lineup->compiles + adds_compile(search, lineup, move->candidate);
    uint32_t waits = (compiles + search->space.processors - 1) / search->space.processors;
    double trials = (lineup->candidates.count + 2) * TRIALS_FOR_A_MOVE * contest->trial_seconds * 1e6;
    return contest_clock(contest) + waits * contest->compile_time + (int64_t)trials < search->deadline;
}

static Move *best_move(const Search *search, const Lineup *lineup, unsigned kinds) {
    Move *best = NULL;
    double best_worth = 0;
    FOR_EACH(move, search->moves) {
        double promise = move->promise > 0 ? promise_of(search, move) : 0,
               worth = promise / cost_of(search, lineup, move);
        if (worth <= best_worth) continue;
        bool wanted = kinds >> move->kind & 1 && promise >= PROMISE_LEAST && has_time_for(search, lineup, move);
        if (!wanted && !(kinds & TAKE_FILLERS && fills_ranking(lineup, move))) continue;
        best = move;
        best_worth = worth;
    }
    return best;
}

static bool may_race(const Search *search, const Candidate *candidate) {
    const Contest *contest = search->contest;
    if (candidate->fault || candidate == contest->leader) return false;
    if (!candidate->placed) return candidate->trials.count < 2 * ATTEMPTS_MAX;
    return candidate->trials.count == 1 && candidate->lead.size > UNLUCKY_LEAD && candidate != contest->as_written;
}

static void enter(Search *search, Move *move) {
    Error misfit;
    move->candidate = contest_enter(search->contest, move->plan, &misfit);
    if (!move->candidate) move->candidate = contest_enter(search->contest, move_loosened(move), &misfit);
    // A plan that has raced gets its second chance from `learn`, or else none.
    if (!move->candidate || move->candidate->placed) move->promise = 0;
}

static void count_lacking(const Search *search, Lineup *lineup) {
    uint32_t top = search->settings->top;
    CandidateList ranking = ranking_of(search->contest, search->contest->candidates, top);
    lineup->labels_lacking = lineup->plans_lacking = top - ranking.count;
    FOR_EACH(each, ranking) {
        bool repeated = false;
        for (Candidate **earlier = ranking.items; earlier < each; earlier++)
            repeated |= strcmp((*earlier)->outline.plan.variant, (*each)->outline.plan.variant) == 0;
        lineup->labels_lacking += repeated;
    }
}

static Lineup line_up(Search *search, unsigned kinds) {
    Lineup lineup = {0};
    count_lacking(search, &lineup);
    for (Move *move; lineup.candidates.count < HEAT_CHALLENGERS_MAX && !contest_is_interrupted(search->contest) &&
                     (move = best_move(search, &lineup, kinds));) {
        if (!move->candidate) {
            lineup.entered++;
            enter(search, move); // Now that its cost is known, another may be better.
            continue;
        }
        move->promise = 0;
        if (!may_race(search, move->candidate) || candidates_include(lineup.candidates, move->candidate)) continue;
        if (move->name && move->candidate->placed) continue;
        lineup.compiles += adds_compile(search, &lineup, move->candidate);
        VECTOR_PUSH(search->space.arena, &lineup.candidates, move->candidate);
        VECTOR_PUSH(search->space.arena, &lineup.moves, *move);
    }
    return lineup;
}

static bool did_well(const Search *search, const Candidate *candidate) {
    const Contest *contest = search->contest;
    if (candidate->fault || contest_excess(contest, candidate) > contest_excess(contest, contest->leader)) return false;
    return candidate == contest->leader || candidate->lead.size > contest_margin(contest) + candidate->lead.error;
}

// `origin` led when the move was made.
static void learn(Search *search, const Candidate *origin, const Move *move) {
    Candidate *candidate = move->candidate;
    Arena *arena = search->space.arena;
    if (may_race(search, candidate))
        VECTOR_PUSH(arena, &search->moves,
                    (Move){.kind = MOVE_SIZES, .promise = PROMISE_OF_SECOND_CHANCE, .candidate = candidate});
    if (!move->name || !candidate->placed) return;
    const Outline *leader = &search->contest->leader->outline;
    Outline carried = candidate->outline;
    carried.plan = outline_merged(arena, &origin->outline, &candidate->outline, leader).plan;
    if (!candidate->fault) moves_on_new_knobs(&search->space, &carried, leader, &search->moves);
    if (!find_lesson(search, move->name)) VECTOR_PUSH(arena, &search->lessons, (Lesson){.move = move->name});
    Lesson *lesson = find_lesson(search, move->name);
    lesson->losses = did_well(search, candidate) ? 0 : lesson->losses + 1;
}

// Gains in different places mostly add up, so all that did well in one heat are tried as one.
static void merge_gains(Search *search, const Candidate *origin, CandidateList raced) {
    Outline merged = search->contest->leader->outline;
    FOR_EACH(each, raced) {
        if (did_well(search, *each))
            merged = outline_merged(search->space.arena, &origin->outline, &merged, &(*each)->outline);
    }
    VECTOR_PUSH(search->space.arena, &search->moves,
                (Move){.kind = MOVE_CHOICE, .plan = merged.plan, .promise = PROMISE_OF_MERGER});
}

static void follow_leader(Search *search) {
    const Candidate *leader = search->contest->leader, *remembered = search->remembered;
    if (search->origin == leader) return;
    uint32_t kept = 0;
    FOR_EACH(move, search->moves) {
        if (move->kind == MOVE_HINT) search->moves.items[kept++] = *move;
    }
    search->moves.count = kept;
    search->origin = leader;
    search->chance_turns = 0;
    moves_from(&search->space, &leader->outline, &search->moves);
    bool over_limit = contest_excess(search->contest, leader) > 0;
    FOR_EACH(move, search->moves) {
        if (over_limit && move->kind == MOVE_SIZES) move->promise *= URGENCY_OF_SIZES;
    }
    if (!remembered || leader == remembered) return;
    double lead = candidate_standing(leader).size - candidate_standing(remembered).size;
    if (lead > SURPRISING_LEAD + SURPRISING_ERRORS * leader->lead.error ||
        contest_excess(search->contest, remembered) > 0)
        search->remembered = NULL;
}

// False if there was nobody to race.
static bool hold_heat(Search *search, unsigned kinds) {
    if (search->contest->leader->fault) return false; // Not even the program as written runs any more.
    Lineup lineup = line_up(search, kinds);
    if (lineup.candidates.count == 0) return false;
    heat_run(search->contest, lineup.candidates, search->deadline);
    const Candidate *origin = search->origin;
    follow_leader(search);
    FOR_EACH(move, lineup.moves) learn(search, origin, move);
    merge_gains(search, origin, lineup.candidates);
    return true;
}

static void add_hint(Search *search, Plan plan) {
    Move hint = {.kind = MOVE_HINT, .plan = plan, .promise = PROMISE_OF_HINT};
    VECTOR_PUSH(search->space.arena, &search->moves, hint);
}

// Fused operators are timed as one, and a filter's tests are not counted singly, so where there are choices that
// depend on those, the default plan runs once without fusion. Filters with static rates would then not run in bulk.
static const Profile *take_profile(Search *search) {
    Contest *contest = search->contest;
    const Outline *standard = &contest->by_default->outline;
    if (standard->knobs.count == 0 || standard->has_rates ||
        contest_clock(contest) + 2 * contest->compile_time >= search->deadline)
        return contest->by_default->profile;
    Error error;
    Candidate *unfused = contest_enter(contest, (Plan){.disabled[OPTIMISATION_FUSION] = true}, &error);
    if (unfused && !unfused->profile) {
        contest_prepare(contest, (CandidateList){&unfused, 1, 1});
        contest_try(contest, unfused, &error);
    }
    return unfused && unfused->profile ? unfused->profile : contest->by_default->profile;
}

static void race_hints(Search *search) {
    const Prediction *prediction = &search->settings->prediction;
    FOR_EACH(plan, prediction->plans) add_hint(search, *plan);
    if (search->space.profile) add_hint(search, (Plan){.profile = search->space.profile});
    if (prediction->familiar && !search->settings->exhaustive)
        search->remembered = contest_enter(search->contest, prediction->plans.items[0], &(Error){0});
    follow_leader(search);
    while (hold_heat(search, TAKE_HINTS)) continue;
    const Candidate *remembered = search->remembered;
    if (remembered && (!candidate_is_sound(remembered) ||
                       remembered->lead.size < -SURPRISING_LEAD - SURPRISING_ERRORS * remembered->lead.error))
        search->remembered = NULL;
}

typedef struct Parade {
    Search *search;
    CandidateList waiting;
} Parade;

static void race_waiting(Parade *parade) {
    if (parade->waiting.count > 0) heat_run(parade->search->contest, parade->waiting, INT64_MAX);
    parade->waiting.count = 0;
}

static bool race_variant(const uint32_t *widths, void *data) {
    Parade *parade = data;
    Contest *contest = parade->search->contest;
    Plan plan = {.variant = variant_label(contest->arena, contest->by_default->outline.blocks, widths)};
    Candidate *candidate = contest_enter(contest, plan, &(Error){0});
    if (candidate && !candidate->placed) VECTOR_PUSH(contest->arena, &parade->waiting, candidate);
    if (parade->waiting.count == 2 * HEAT_CHALLENGERS_MAX) race_waiting(parade);
    return !contest_is_interrupted(contest);
}

static void race_all_variants(Search *search) {
    Parade parade = {.search = search};
    variants_each(search->contest->by_default->outline.blocks, search->settings->depth, race_variant, &parade);
    race_waiting(&parade);
    follow_leader(search);
}

static bool take_a_chance(Search *search) {
    Lineup lineup = {0};
    count_lacking(search, &lineup);
    if (search->chance_turns++ >=
        (lineup.labels_lacking ? CHANCE_TURNS_TO_FILL + search->settings->top / 2 : CHANCE_TURNS))
        return false;
    uint32_t known = search->contest->candidates.count, first = search->moves.count;
    moves_by_chance(&search->space, &search->origin->outline, HEAT_CHALLENGERS_MAX, &search->seed, &search->moves);
    for (uint32_t i = first; i < search->moves.count; i++) enter(search, &search->moves.items[i]);
    return search->contest->candidates.count > known;
}

SearchEnd search_run(Contest *contest, const SearchSettings *settings) {
    heat_run_first(contest);
    Search search = {.contest = contest,
                     .settings = settings,
                     .space = {contest->arena, settings->depth, contest->bench->processors, NULL},
                     .deadline = settings->exhaustive ? INT64_MAX : settings->deadline};
    search.space.profile = take_profile(&search);
    race_hints(&search);
    if (settings->exhaustive) race_all_variants(&search);
    while (search.remembered && hold_heat(&search, TAKE_DATA_MOVES)) continue;
    if (search.remembered) hold_heat(&search, TAKE_ALL);
    while (search.remembered && hold_heat(&search, TAKE_FILLERS)) continue;
    if (search.remembered) return SEARCH_CONFIRMED;
    while (!contest_is_interrupted(contest) && (hold_heat(&search, TAKE_ALL) || take_a_chance(&search))) continue;
    search.deadline = INT64_MAX;
    return contest_is_interrupted(contest) || best_move(&search, &(Lineup){0}, TAKE_ALL) ? SEARCH_STOPPED
                                                                                         : SEARCH_FINISHED;
}
