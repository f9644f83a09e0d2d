// A contest holds the candidates and runs their trials in rounds. It retries what goes wrong, checks every output, and
// keeps count of the noise. Which plans enter and how long they race is the business of search.h and ranking.h.
#ifndef TUNE_CONTEST_H
#define TUNE_CONTEST_H

#include "tune/bench.h"

typedef struct Goal {
    Metric metric;  // To be raised: throughput, or rows for each processor second.
    double latency; // Limits in seconds and bytes, unless zero.
    uint64_t memory;
} Goal;

// A plan as it was asked for, and what it came to: NULL if it did not fit.
typedef struct Entry {
    const char *line;
    Candidate *candidate;
} Entry;

typedef struct Contest Contest;

// Start with the fields above the gap, and zeros.
struct Contest {
    Arena *arena;
    Bench *bench;
    Goal goal;
    bool compares;                                       // Outputs, until the program differs from itself.
    void (*observe)(void *data, const Contest *contest); // After each trial, unless NULL.
    void *observer;

    CandidateList candidates;
    VECTOR(Entry) entries;
    Candidate *as_written, *by_default; // These may be one.
    Candidate *leader;
    bool has_answer;
    uint64_t answer; // The digest of the program as written.
    uint32_t round;
    uint64_t trials, setbacks; // Attempts, and those of them that came to nothing.
    NumberList jitters;        // How far each trial lay from its candidate's one before.
    double trial_seconds;      // The leader's latest.
    int64_t compile_time;      // The longest that preparing has taken for each compile in a row.
};

int64_t contest_clock(const Contest *contest);
bool contest_is_interrupted(const Contest *contest);

// Enters and prepares the program as written and the default plan. False if the first cannot run.
bool contest_open(Contest *contest, Error *error);
// Gives the candidate that runs like this plan, which is new if there was none. NULL if the plan does not fit.
Candidate *contest_enter(Contest *contest, Plan plan, Error *error);
// Whether a plan with the same code has been prepared.
bool contest_has_compiled(const Contest *contest, const Candidate *candidate);
void contest_prepare(Contest *contest, CandidateList candidates);

// One trial of a prepared candidate, outside any round, with its retries. NULL if it came to nothing.
const Trial *contest_try(Contest *contest, Candidate *candidate, Error *error);
// One trial of each, starting one further on each time, so that the machine's noise falls on all alike.
void contest_round(Contest *contest, CandidateList field);

// By how much `left` is better than `right`, in the rounds from `since` on.
Difference contest_compare(const Contest *contest, const Candidate *left, const Candidate *right, uint32_t since);
// Notes that as the candidate's lead, if the two have met.
void contest_place(const Contest *contest, Candidate *candidate, const Candidate *rival, uint32_t since);

// How much the difference between two trials varies by chance.
double contest_noise(const Contest *contest);
// The least lead that is worth having.
double contest_margin(const Contest *contest);
// How far it is beyond the goal's limits: zero if it is within them.
double contest_excess(const Contest *contest, const Candidate *candidate);
// The default plan, or the program as written if that has a fault.
Candidate *contest_anchor(const Contest *contest);
// Over the anchor.
double contest_lead(const Contest *contest, const Candidate *candidate);

#endif
