// The explanation as text. It stays short however large the graph: like things share a line, and long lists are cut.
#include "api/explain.h"

#include "api/explain_locks.h"
#include "support/units.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAMES_IN_A_LINE = 7,
    LINES_IN_A_LIST = 16,
    REMARKS_IN_A_LIST = 24,
    REMARKS_TO_SHARE_A_LINE = 4,
    REMARKS_OF_A_LONG_LIST = 4,
    PARAGRAPH_COLUMNS = 100,
};

static void print_choices(const Plan *plan, Buffer *out) {
    buffer_format(out, "Variant   %s\nThreads   %u\nBlocks    %zu bytes", plan->variant, plan->threads,
                  plan->block_bytes);
    if (plan->batch_rows) buffer_format(out, ", at most %zu row%s", plan->batch_rows, plan->batch_rows == 1 ? "" : "s");
    if (plan->hosts) buffer_format(out, "\nRanks     %u, each with those threads", plan->hosts->rank_count);
    if (plan->fast_math) buffer_format(out, "\nFloats    may be re-associated");
    const char *before = "\nDisabled  ";
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        if (!plan->disabled[each]) continue;
        buffer_format(out, "%s%s", before, optimisation_name(each));
        before = ", ";
    }
    buffer_append_byte(out, '\n');
}

static void print_omission(uint32_t count, Buffer *out) {
    if (count) buffer_format(out, "        and %u more, which --json lists\n", count);
}

// Of the group and its replicas, in the order of their numbers.
static void print_ranks(const Optimised *optimised, const Group *group, Buffer *out) {
    Origin origin = optimised->origins[group->members.items[0]];
    OperatorKind kind = optimised->program->operators.items[group->members.items[0]].kind;
    bool used[WIDTH_MAX] = {false};
    uint32_t count = 0;
    for (uint32_t i = 0; i < optimised->groups.count; i++) {
        uint32_t head = optimised->groups.items[i].members.items[0];
        Origin other = optimised->origins[head];
        if (other.node != origin.node || other.part != origin.part || other.replica_count != origin.replica_count ||
            optimised->program->operators.items[head].kind != kind)
            continue;
        count += !used[optimised->homes[i]];
        used[optimised->homes[i]] = true;
    }
    bool all = count > 1 && count == plan_ranks(&optimised->plan);
    const char *before = count > 1 ? "; on ranks " : "; on rank ";
    if (all) buffer_format(out, "; on every rank");
    for (uint32_t rank = 0; !all && rank < WIDTH_MAX; rank++) {
        if (!used[rank]) continue;
        buffer_format(out, "%s%u", before, rank);
        before = ", ";
    }
}

static void print_group(const Optimised *optimised, const Group *group, Buffer *out) {
    uint32_t count = group->members.count;
    for (uint32_t i = 0; i < count; i++) {
        const Operator *node = &optimised->program->operators.items[group->members.items[i]];
        if (count > NAMES_IN_A_LINE + 1 && i == NAMES_IN_A_LINE - 1) {
            buffer_format(out, ", %u more", count - NAMES_IN_A_LINE);
            i = count - 2;
            continue;
        }
        buffer_format(out, "%s%s", i ? ", " : "", operator_name(optimised->program, node));
        if (node->kind != OPERATOR_CODE) buffer_format(out, " (%s)", operator_kind_name(node->kind));
    }
    uint32_t width = group->region ? group->width : optimised->origins[group->members.items[0]].replica_count;
    if (width > 1) buffer_format(out, "; %u replicas", width);
    if (optimised->homes) print_ranks(optimised, group, out);
    buffer_append_byte(out, '\n');
}

static void print_groups(const Optimised *optimised, Buffer *out) {
    buffer_format(out, "\nFused groups, each one loop\n");
    uint32_t count = 0;
    FOR_EACH(group, optimised->groups) {
        uint32_t head = group->members.items[0];
        if (optimised->origins[head].replica || operator_moves_batches(&optimised->program->operators.items[head]))
            continue;
        if (++count > LINES_IN_A_LIST) continue;
        buffer_format(out, "%4u  ", count);
        print_group(optimised, group, out);
    }
    print_omission(count > LINES_IN_A_LIST ? count - LINES_IN_A_LIST : 0, out);
}

// Remarks that say the same of different operators.
typedef struct Chorus {
    const Remark *first;
    StringList names;
} Chorus;

typedef VECTOR(Chorus) ChorusList;

static Chorus *chorus_of(ChorusList choruses, const Remark *remark) {
    FOR_EACH(chorus, choruses) {
        if (chorus->first->applied == remark->applied && strcmp(chorus->first->reason, remark->reason) == 0)
            return chorus;
    }
    return NULL;
}

static void print_remark(const Remark *remark, const char *const *names, uint32_t count, Buffer *out) {
    uint32_t shown = count > NAMES_IN_A_LINE ? NAMES_IN_A_LINE / 2 : count;
    buffer_format(out, "  %-8s  %s", remark->applied ? "applied" : "declined", optimisation_name(remark->optimisation));
    for (uint32_t i = 0; i < shown; i++) buffer_format(out, "%s%s", i ? ", " : " of ", names[i]);
    if (shown < count) buffer_format(out, " and %u more", count - shown);
    buffer_format(out, ": %s\n", remark->reason);
}

// They are all of one optimisation. Of a long list, it prints the first few that were applied, and that were declined.
static void print_remarks_on_one(Arena *arena, RemarkList remarks, Buffer *out) {
    ChorusList choruses = {0};
    FOR_EACH(remark, remarks) {
        if (!chorus_of(choruses, remark)) VECTOR_PUSH(arena, &choruses, (Chorus){.first = remark});
        VECTOR_PUSH(arena, &chorus_of(choruses, remark)->names, remark->operator_name);
    }
    uint32_t printed[2] = {0}, omitted = 0;
    FOR_EACH(remark, remarks) {
        const Chorus *chorus = chorus_of(choruses, remark);
        bool shares = chorus->names.count >= REMARKS_TO_SHARE_A_LINE;
        if (shares && chorus->first != remark) continue;
        if (choruses.count > REMARKS_IN_A_LIST && printed[remark->applied]++ >= REMARKS_OF_A_LONG_LIST)
            omitted += shares ? chorus->names.count : 1;
        else if (shares)
            print_remark(remark, chorus->names.items, chorus->names.count, out);
        else
            print_remark(remark, &remark->operator_name, remark->operator_name != NULL, out);
    }
    print_omission(omitted, out);
}

static void print_remarks(const Optimised *optimised, Buffer *out) {
    RemarkList all = explain_remarks(optimised);
    buffer_format(out, "\nOptimisations\n");
    for (uint32_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].optimisation == all.items[first].optimisation) end++;
        print_remarks_on_one(optimised->written->arena, (RemarkList){all.items + first, end - first, 0}, out);
    }
}

static void print_knobs(const Optimised *optimised, Buffer *out) {
    uint32_t count = optimised->knobs.count, shown = count < LINES_IN_A_LIST ? count : LINES_IN_A_LIST;
    if (count) buffer_format(out, "\nChoices, which --choose can change\n");
    for (const Knob *knob = optimised->knobs.items; shown && knob < optimised->knobs.items + shown; knob++) {
        const char *setting =
            arena_format(optimised->written->arena, "%s=%s", knob->key, knob->options.items[knob->chosen]);
        buffer_format(out, "  %-24s  for %s", setting,
                      operator_name(optimised->written, &optimised->written->operators.items[knob->node]));
        const char *before = "; or ";
        for (uint32_t i = 0; i < knob->options.count; i++) {
            if (i == knob->chosen) continue;
            buffer_format(out, "%s%s", before, knob->options.items[i]);
            before = ", ";
        }
        buffer_append_byte(out, '\n');
    }
    print_omission(count - shown, out);
}

static void print_paragraph(const char *text, Buffer *out) {
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (column) buffer_append_byte(out, column + 1 + length > PARAGRAPH_COLUMNS ? '\n' : ' ');
        column = column && column + 1 + length <= PARAGRAPH_COLUMNS ? column + 1 + length : length;
        buffer_append(out, (Text){text, length});
        text += length;
    }
    buffer_append_byte(out, '\n');
}

static bool is_among_costliest(const Findings *findings, const Finding *finding) {
    uint32_t ahead = 0;
    FOR_EACH(other, findings->operators)
        ahead += other->share > finding->share || (other->share == finding->share && other < finding);
    return ahead < LINES_IN_A_LIST;
}

static void print_findings(Arena *arena, const Findings *findings, Buffer *out) {
    buffer_format(out, "\nMeasured on %" PRIu64 " row%s, in %s of processor time\n", findings->rows,
                  findings->rows == 1 ? "" : "s", seconds_in_words(arena, findings->seconds));
    buffer_format(out, "  %5s  %10s  %10s  %10s  %s\n", "share", "time", "rows in", "rows out", "operator");
    FOR_EACH(finding, findings->operators) {
        if (!is_among_costliest(findings, finding)) continue;
        const Measurement *measured = &finding->measured;
        buffer_format(out, "  %4.0f%%  %7.1f ms  %10" PRIu64 "  %10" PRIu64 "  %s (%s)\n", 100 * finding->share,
                      1e3 * measured->seconds, measured->rows_in, measured->rows_out, finding->name, finding->kind);
    }
    print_omission(findings->operators.count > LINES_IN_A_LIST ? findings->operators.count - LINES_IN_A_LIST : 0, out);
    if (findings->estimated)
        buffer_format(out, "  Filters with static rates are timed together, and share their time by an estimate.\n");
    buffer_append_byte(out, '\n');
    print_paragraph(findings->bottleneck, out);
}

static bool was_guessed(const Optimised *guessed, const Knob *knob) {
    FOR_EACH(guess, guessed->knobs) {
        if (strcmp(guess->key, knob->key) == 0)
            return strcmp(guess->options.items[guess->chosen], knob->options.items[knob->chosen]) == 0;
    }
    return false;
}

static void print_changed_choices(const Explanation *explanation, Buffer *out) {
    size_t start = out->length;
    FOR_EACH(knob, explanation->optimised->knobs) {
        if (was_guessed(explanation->guessed, knob)) continue;
        if (out->length == start)
            buffer_format(out, "\nThe measurements settled some choices. To run with them, add\n ");
        buffer_format(out, " --choose %s=%s", knob->key, knob->options.items[knob->chosen]);
    }
    if (out->length > start) buffer_append_byte(out, '\n');
}

void explain_print(const Explanation *explanation, Buffer *out) {
    const Optimised *optimised = explanation->optimised;
    print_choices(&optimised->plan, out);
    print_groups(optimised, out);
    explain_print_locks(optimised->graph, out);
    print_remarks(optimised, out);
    print_knobs(optimised, out);
    if (!explanation->findings) return;
    print_findings(optimised->written->arena, explanation->findings, out);
    print_changed_choices(explanation, out);
}
