// Direct or hashed groups. The direct array only remembers where the hash map last had a key, and what it says is
// checked (runtime/direct_index.h). So groups keep their order, and any data is safe: sparse keys merely gain nothing.
#include "rewrite/selection.h"

enum { HASHED, DIRECT };

// Keys with up to this many values never collide in the array.
enum { SMALL_RANGE = 1024 };

static const Type *content_of(const Type *type) { return type->kind == TYPE_OPTIONAL ? type->element : type; }

// Equal keys must have one place. Floats and the like could be given one, but only by hashing them.
static const char *direct_misfit(ExpressionList keys) {
    FOR_EACH(key, keys) {
        const Type *type = content_of((*key)->type);
        if (type != &type_bool && !type_is_integer(type) && !type_is_textual(type))
            return "a key is no truth value, integer or text";
    }
    return NULL;
}

static bool has_small_range(ExpressionList keys) {
    double range = 1;
    FOR_EACH(key, keys) range *= direct_range((*key)->type);
    return range <= SMALL_RANGE;
}

uint32_t direct_range(const Type *type) {
    if (type->kind == TYPE_OPTIONAL) return direct_range(type->element) + 1;
    return type == &type_bool ? 2 : type->size == 1 ? UINT8_MAX + 1 : DIRECT_RANGE_WIDE;
}

void select_groups(Rewriting *rewriting, uint32_t node, Algorithms *algorithms) {
    const Aggregate *aggregate = rewriting_operator(rewriting, node)->aggregate;
    if (!aggregate->keys.count) return;
    const char *misfit = direct_misfit(aggregate->keys);
    bool small = !misfit && has_small_range(aggregate->keys);
    const Candidate candidates[] = {
        [HASHED] = {"hashed", "a hash map finds each group", NULL, 1},
        [DIRECT] = {"direct", "the key is an index into an array of groups", misfit, small ? 0.5 : 1.2},
    };
    const char *grounds = small ? "the key has few values" : "the keys may lie far apart";
    algorithms->direct = select_among(rewriting, (Selection){node, "groups", candidates, COUNT_OF(candidates), HASHED,
                                                             grounds}) == DIRECT;
}
