// Node pools, and the constraints after an operator's `->`.
#include "frontend/spade/checker.h"

#include <inttypes.h>
#include <string.h>

Annotation spade_annotation(Arena *arena, const char *name, const char *text, Span span) {
    Annotation annotation = {.name = name, .span = span};
    if (text) VECTOR_PUSH(arena, &annotation.arguments, annotation_quote(arena, text_of(text)));
    return annotation;
}

static const NodePool *find_pool(const Checker *checker, const char *name) {
    FOR_EACH(pool, checker->application->pools)
        if (token_is(pool->name, name)) return pool;
    return NULL;
}

void spade_check_pools(const Checker *checker) {
    Diagnostics *diagnostics = checker->diagnostics;
    FOR_EACH(pool, checker->application->pools) {
        int64_t size = 0;
        if (find_pool(checker, pool->name->text) != pool)
            diagnose_error(diagnostics, pool->name->span, "\"%s\" is declared twice", pool->name->text);
        if (pool->size) constant_integer(diagnostics, pool->size, "a pool's size", 1, INT32_MAX, &size);
        FOR_EACH(host, pool->hosts) constant_string(diagnostics, *host, "a host");
    }
}

static int64_t pool_size(const NodePool *pool) {
    int64_t size = pool->size ? constant_evaluate(pool->size).integer : pool->hosts.count;
    return size > 0 ? size : INT32_MAX;
}

// node(pool, index) gives the host that the pool names there, or else "pool[index]". Without an index any host will do,
// and this gives NULL.
static const char *node_label(const Checker *checker, const Syntax *node) {
    if (node->children.count < 1 || node->children.count > 2 || syntax_child(node, 0)->kind != SYNTAX_NAME) {
        diagnose_error(checker->diagnostics, node->span, "expected node(pool, index)");
        return NULL;
    }
    const Token *name = syntax_child(node, 0)->token;
    const NodePool *pool = find_pool(checker, name->text);
    if (!pool) {
        Suggestion suggestion = {.wanted = name->text};
        FOR_EACH(known, checker->application->pools) suggestion_offer(&suggestion, known->name->text);
        spade_report_unknown(checker, "node pool", name->span, &suggestion);
        return NULL;
    }
    int64_t index = 0;
    if (node->children.count == 1 || !constant_integer(checker->diagnostics, syntax_child(node, 1),
                                                       "a position in this pool", 0, pool_size(pool) - 1, &index))
        return NULL;
    Diagnostics reported_already = {.arena = checker->arena};
    const char *host =
        index < pool->hosts.count ? constant_string(&reported_already, pool->hosts.items[index], "a host") : NULL;
    return host ? host : arena_format(checker->arena, "%s[%" PRId64 "]", name->text, index);
}

// The strings and whole numbers of partition[...], with commas between.
static const char *partition_label(const Checker *checker, const Syntax *partition) {
    const char *label = NULL;
    FOR_EACH(part, partition->children) {
        Constant number = constant_evaluate(*part);
        const char *text = number.type && type_is_integer(number.type)
                               ? arena_format(checker->arena, "%" PRId64, number.integer)
                               : constant_string(checker->diagnostics, *part, "a partition's label");
        if (!text) return NULL;
        label = label ? arena_format(checker->arena, "%s,%s", label, text) : text;
    }
    if (!label) diagnose_error(checker->diagnostics, partition->span, "expected partition[\"label\"]");
    return label;
}

// A partition may hold operators that cannot run in one loop, such as a join and what feeds it.
static Annotation placement_annotation(Arena *arena, bool is_node, const char *label, Span span) {
    Annotation annotation = spade_annotation(arena, is_node ? "Group" : "Fuse", label, span);
    if (!is_node) VECTOR_PUSH(arena, &annotation.arguments, "loosely");
    return annotation;
}

void spade_annotate_placement(const Checker *checker, SyntaxList placement, AnnotationList *annotations) {
    FOR_EACH(item, placement) {
        const Token *word = (*item)->token;
        bool is_node = token_is(word, "node");
        if (!is_node && !token_is(word, "partition")) {
            diagnose_error(checker->diagnostics, word->span, "the placement \"%s\" is not supported", word->text);
            diagnose_hint(checker->diagnostics, "write node(pool, index) or partition[\"label\"]");
            continue;
        }
        const char *name = is_node ? "Group" : "Fuse";
        const char *label = is_node ? node_label(checker, *item) : partition_label(checker, *item);
        if (annotation_find(*annotations, name))
            diagnose_error(checker->diagnostics, word->span, "the operator has a %s already", word->text);
        else if (label)
            VECTOR_PUSH(checker->arena, annotations,
                        placement_annotation(checker->arena, is_node, label, (*item)->span));
    }
}
