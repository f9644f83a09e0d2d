#include "codegen/stages.h"

#include "analysis/effects.h"
#include "analysis/replication.h"
#include "codegen/circuits.h"
#include "codegen/instance.h"
#include "codegen/kernel.h"
#include "runtime/thread.h"

typedef struct Layout {
    Module *module;
    const Graph *graph;
    const Lane *lanes;
    uint32_t *ranks;    // For each operator as written.
    uint32_t *deals;    // For each operator that opens lanes by block, its stage plus one, once it has one.
    uint32_t *tables;   // For each lookup, likewise for the stage that fills its table.
    const Group *group; // The one whose stages are being added.
    Pipeline pipeline;
} Layout;

static const Operator *operator_at(const Layout *layout, uint32_t index) {
    return &layout->graph->program->operators.items[index];
}

static bool is_dealt(const Layout *layout, uint32_t index) {
    return layout->lanes[index].opener != NO_OPERATOR && layout->lanes[index].by_block;
}

static bool rejoins(const Layout *layout, const Operator *node) {
    uint32_t writer = layout->graph->queues[node->inputs.items[0]].writer;
    return is_dealt(layout, writer) || operator_at(layout, writer)->kind == OPERATOR_SPLIT_BLOCKS;
}

// A place in the lanes of one split: an output of the operator that reads a batch, or of a source.
typedef struct Branch {
    uint32_t opener, inlet, port, batch;
} Branch;

typedef VECTOR(Branch) BranchList;

static uint32_t batch_of_branch(Arena *arena, BranchList *known, Branch wanted, uint32_t *count) {
    FOR_EACH(branch, *known)
        if (branch->opener == wanted.opener && branch->inlet == wanted.inlet && branch->port == wanted.port)
            return branch->batch;
    wanted.batch = (*count)++;
    VECTOR_PUSH(arena, known, wanted);
    return wanted.batch;
}

// A block takes one lane, so the queues at one place in all the lanes can be one batch. The first are the batch that
// was split, and the last the batch that is merged.
static void assign_batches(Layout *layout) {
    const Program *program = layout->graph->program;
    uint32_t *batches = ARENA_ARRAY(program->arena, uint32_t, program->queues.count), count = 0;
    BranchList branches = {0};
    FOR_EACH(index, layout->graph->order) {
        const Operator *node = operator_at(layout, *index);
        FOR_EACH(queue, node->outputs) {
            if (node->kind == OPERATOR_SPLIT_BLOCKS || (node->kind == OPERATOR_GATHER && rejoins(layout, node))) {
                batches[*queue] = batches[node->inputs.items[0]];
            } else if (is_dealt(layout, *index)) {
                Branch branch = {.opener = layout->lanes[*index].opener,
                                 .inlet = node->inputs.count ? batches[node->inputs.items[0]] : NO_INDEX,
                                 .port = (uint32_t)(queue - node->outputs.items)};
                batches[*queue] = batch_of_branch(program->arena, &branches, branch, &count);
            } else {
                batches[*queue] = count++;
            }
        }
    }
    layout->pipeline.batch_of = batches;
    layout->pipeline.batch_count = count;
}

static void describe_batches(Layout *layout) {
    Pipeline *pipeline = &layout->pipeline;
    pipeline->batch_forms = ARENA_ARRAY(layout->module->arena, BatchForm, pipeline->batch_count);
    for (uint32_t queue = 0; queue < pipeline->queue_count; queue++) {
        const Aggregate *aggregate = summarised_aggregate(layout->graph, queue);
        pipeline->batch_forms[pipeline->batch_of[queue]] = (BatchForm){
            carried_type(layout->module, queue), aggregate && !policy_in_event_time(aggregate->window.size.kind)};
    }
}

static Stage *add_stage(Layout *layout, StageKind kind) {
    VECTOR_PUSH(layout->module->arena, &layout->pipeline.stages,
                (Stage){.kind = kind,
                        .group = (uint32_t)(layout->group - layout->module->optimised->groups.items),
                        .deal = NO_INDEX,
                        .input = NO_INDEX,
                        .code = NO_INDEX});
    return &layout->pipeline.stages.items[layout->pipeline.stages.count - 1];
}

static Stage *add_deal(Layout *layout, uint32_t opener, uint32_t lane_count) {
    Stage *stage = add_stage(layout, STAGE_DEAL);
    stage->lane_count = lane_count;
    layout->deals[opener] = layout->pipeline.stages.count;
    return stage;
}

// An operator's replicas stand side by side, and the first has the entry for all that share its table.
static uint32_t *table_of(const Layout *layout, uint32_t lookup) {
    const Optimised *optimised = layout->module->optimised;
    bool shares = !optimised->plan.disabled[OPTIMISATION_STATE_SHARING];
    return &layout->tables[lookup - (shares ? optimised->origins[lookup].replica : 0)];
}

static void add_member(Layout *layout, Stage *stage, uint32_t index) {
    const Optimised *optimised = layout->module->optimised;
    const Operator *node = operator_at(layout, index);
    uint32_t origin = optimised->origins[index].node;
    Member member = {.name = operator_name(optimised->written, &optimised->written->operators.items[origin]),
                     .rank = layout->ranks[origin],
                     .output = node->kind == OPERATOR_SINK ? node->endpoint : NO_INDEX,
                     .foreign = node->kind == OPERATOR_EXTERNAL ? origin : NO_INDEX,
                     .table = layout->graph->lookups[index] ? *table_of(layout, index) - 1 : NO_INDEX};
    VECTOR_PUSH(layout->module->arena, &stage->members, member);
    if (node->kind == OPERATOR_SOURCE) stage->input = node->endpoint;
    if (operator_has_state(node) && !layout->graph->lookups[index]) stage->access = ACCESS_ORDERED;
    layout->pipeline.request.timed |= operator_watches_clock(node);
}

// A lane ends with the last of its stages.
static void extend_lane(Layout *layout, Stage *latest) {
    FOR_EACH(stage, layout->pipeline.stages)
        if (stage->deal == latest->deal && stage->lane == latest->lane) stage->ends_lane = stage == latest;
}

static void add_kernel(Layout *layout, const Group *group) {
    uint32_t head = group->members.items[0];
    Lane lane = layout->lanes[head];
    if (is_dealt(layout, head) && !layout->deals[lane.opener]) add_deal(layout, lane.opener, lane.count);
    Stage *stage = add_stage(layout, STAGE_KERNEL);
    // A replica is one worker's at a time; a split by itself is no replica of anything.
    stage->access = operator_at(layout, head)->kind == OPERATOR_SPLIT_KEYS ? ACCESS_FREE : ACCESS_EXCLUSIVE;
    stage->head_count = group->head_count;
    stage->early = layout->graph->components.items[layout->graph->component_of[head]].early;
    FOR_EACH(member, group->members) add_member(layout, stage, *member);
    if (is_dealt(layout, head)) {
        stage->deal = layout->deals[lane.opener] - 1;
        stage->lane = lane.index;
        extend_lane(layout, stage);
    }
    stage->code = print_kernel(layout->module, group, stage);
}

// The replicas of a lookup share one table, unless that is switched off. Every block passes this stage before any of
// theirs, and it changes nothing once their rows begin, so they need no lock.
static void add_table(Layout *layout, uint32_t lookup) {
    uint32_t *table = table_of(layout, lookup);
    if (*table) return;
    Stage *stage = add_stage(layout, STAGE_KERNEL);
    *table = layout->pipeline.stages.count;
    stage->access = ACCESS_ORDERED;
    stage->head_count = 1;
    stage->early = true;
    add_member(layout, stage, lookup);
    Group group = {.members = {&lookup, 1, 1}, .head_count = 1, .fills_table = true};
    stage->code = print_kernel(layout->module, &group, stage);
}

static bool is_early(const Layout *layout, const Group *group) {
    return !group->region &&
           layout->graph->components.items[layout->graph->component_of[group->members.items[0]]].early;
}

static void add_group(Layout *layout, const Group *group) {
    layout->group = group;
    const Operator *head = operator_at(layout, group->members.items[0]);
    if (head->kind != OPERATOR_SPLIT_BLOCKS && head->kind != OPERATOR_GATHER) {
        add_kernel(layout, group);
        return;
    }
    Stage *stage = head->kind == OPERATOR_SPLIT_BLOCKS
                       ? add_deal(layout, group->members.items[0], head->outputs.count)
                       : add_stage(layout, rejoins(layout, head) ? STAGE_REJOIN : STAGE_GATHER);
    stage->inlets = head->inputs;
    stage->item_size = item_size(carried_type(layout->module, head->outputs.items[0])->size);
    VECTOR_PUSH(layout->module->arena, &stage->outlets, head->outputs);
}

static void add_section_stage(Layout *layout, StageKind kind, const Section *section) {
    Stage *stage = add_stage(layout, kind);
    stage->access = kind == STAGE_REPLICA ? ACCESS_EXCLUSIVE : ACCESS_ORDERED;
    stage->section = section;
}

static void add_section(Layout *layout, const Group *group, const Section *section) {
    layout->group = group;
    bool ordered = group->segment->kind == SEGMENT_ORDERED;
    add_section_stage(layout, ordered ? STAGE_SECTION : STAGE_RECALL, section);
    if (ordered) return;
    uint32_t deal = layout->pipeline.stages.count;
    add_stage(layout, STAGE_DEAL)->lane_count = group->width;
    for (uint32_t lane = 0; lane < group->width; lane++) {
        add_section_stage(layout, STAGE_REPLICA, section);
        Stage *replica = &layout->pipeline.stages.items[layout->pipeline.stages.count - 1];
        replica->deal = deal;
        replica->lane = lane;
        replica->ends_lane = true;
    }
}

// Takes all the groups of the first one's region, and returns how many they are.
static uint32_t add_region(Layout *layout, const Group *groups, uint32_t available) {
    uint32_t count = 1;
    while (count < available && groups[count].region == groups->region) count++;
    Tables tables = tables_of_region(layout->module, groups, count);
    layout->group = groups;
    Stage *opening = add_stage(layout, STAGE_OPEN);
    opening->access = ACCESS_ORDERED;
    opening->circuit = tables.circuit;
    for (uint32_t i = 0; i < count; i++) add_section(layout, &groups[i], &tables.sections[i]);
    Stage *closing = add_stage(layout, STAGE_CLOSE);
    FOR_EACH(filter, tables.operators) add_member(layout, closing, *filter);
    closing->access = ACCESS_FREE;
    return count;
}

Pipeline stages_lay_out(Module *module) {
    const Optimised *optimised = module->optimised;
    const Plan *plan = &optimised->plan;
    // Threads far beyond the processors would only queue for the pool's lock.
    uint32_t threads_max = 4 * processor_count();
    Layout layout = {.module = module,
                     .graph = optimised->graph,
                     .lanes = lanes_of(optimised->graph),
                     .ranks = graph_create(optimised->written)->component_of,
                     .deals = ARENA_ARRAY(module->arena, uint32_t, module->program->operators.count),
                     .tables = ARENA_ARRAY(module->arena, uint32_t, module->program->operators.count),
                     .pipeline = {.group_count = optimised->groups.count,
                                  .queue_count = module->program->queues.count,
                                  .threads = plan->threads < threads_max ? plan->threads : threads_max,
                                  .request = {.bytes = plan->block_bytes, .rows = plan->batch_rows},
                                  .placement = optimised->placement,
                                  .balanced = !plan->disabled[OPTIMISATION_LOAD_BALANCING]}};
    assign_batches(&layout);
    FOR_EACH(group, optimised->groups)
        if (is_early(&layout, group)) add_group(&layout, group);
    FOR_EACH(group, optimised->groups) {
        layout.group = group;
        FOR_EACH(member, group->members)
            if (layout.graph->lookups[*member]) add_table(&layout, *member);
    }
    for (uint32_t i = 0; i < optimised->groups.count;) {
        const Group *group = &optimised->groups.items[i];
        if (!group->region && !is_early(&layout, group)) add_group(&layout, group);
        i += group->region ? add_region(&layout, group, optimised->groups.count - i) : 1;
    }
    describe_batches(&layout);
    return layout.pipeline;
}
