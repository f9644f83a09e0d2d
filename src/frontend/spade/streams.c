// Streams, their schemas, and bundles of them. Every stream is declared before any operator is lowered, so an operator
// may read one from further down, which is how a cycle is written. A bundle holds what has been added so far.
#include "frontend/spade/checker.h"

#include <string.h>

Stream *spade_find_stream(const Checker *checker, const char *name) {
    FOR_EACH(stream, checker->streams)
        if (strcmp(stream->name, name) == 0) return stream;
    return NULL;
}

static Bundle *find_bundle(const Checker *checker, const char *name) {
    FOR_EACH(bundle, checker->bundles)
        if (strcmp(bundle->name, name) == 0) return bundle;
    return NULL;
}

static bool claim_name(const Checker *checker, const Token *name) {
    if (!spade_find_stream(checker, name->text) && !find_bundle(checker, name->text)) return true;
    diagnose_error(checker->diagnostics, name->span, "\"%s\" is declared twice", name->text);
    return false;
}

static void report_unknown_stream(const Checker *checker, const Token *name) {
    enum { SUGGESTIONS_MAX = 200 }; // A loop may miss thousands of streams, among thousands that exist.
    Suggestion suggestion = {.wanted = name->text};
    if (checker->diagnostics->error_count < SUGGESTIONS_MAX)
        FOR_EACH(stream, checker->streams) suggestion_offer(&suggestion, stream->name);
    FOR_EACH(bundle, checker->bundles) suggestion_offer(&suggestion, bundle->name);
    spade_report_unknown(checker, "stream", name->span, &suggestion);
}

static void resolve_schema(Checker *checker, Stream *stream);

// The type that `schemaFor(name)` stands for.
static const Type *borrow_schema(Checker *checker, const Token *name) {
    Stream *stream = spade_find_stream(checker, name->text);
    if (!stream) {
        report_unknown_stream(checker, name);
    } else if (stream->resolution == RESOLVING) {
        diagnose_error(checker->diagnostics, name->span, "the schema of \"%s\" depends on itself", name->text);
    } else if (checker->schema_depth > SYNTAX_DEPTH_MAX) {
        diagnose_error(checker->diagnostics, name->span, "too many schemas in a row refer to later ones");
    } else {
        resolve_schema(checker, stream);
        return stream->type;
    }
    return NULL;
}

static bool add_attribute(const Checker *checker, FieldList *fields, Field attribute, Span span) {
    FOR_EACH(field, *fields) {
        if (strcmp(field->name, attribute.name) != 0) continue;
        diagnose_error(checker->diagnostics, span, "the schema has two attributes named \"%s\"", attribute.name);
        return false;
    }
    VECTOR_PUSH(checker->arena, fields, attribute);
    return true;
}

static bool add_schema_part(Checker *checker, FieldList *fields, TypedName part) {
    const Type *type = part.type ? spade_resolve_type(checker, part.type) : borrow_schema(checker, part.name);
    if (!type) return false;
    if (part.type)
        return add_attribute(checker, fields, (Field){.name = part.name->text, .type = type}, part.name->span);
    for (uint32_t i = 0; i < type->count; i++)
        if (!add_attribute(checker, fields, type->fields[i], part.name->span)) return false;
    return true;
}

static void resolve_schema(Checker *checker, Stream *stream) {
    if (stream->resolution != UNRESOLVED) return;
    stream->resolution = RESOLVING;
    checker->schema_depth++;
    FieldList fields = {0};
    bool sound = true;
    FOR_EACH(part, stream->header->schema) sound &= add_schema_part(checker, &fields, *part);
    if (sound) stream->type = type_record(checker->program->types, fields.items, fields.count);
    checker->schema_depth--;
    stream->resolution = RESOLVED;
}

static void declare_stream(Checker *checker, const StreamHeader *header, bool is_virtual) {
    if (!claim_name(checker, header->name)) return;
    VECTOR_PUSH(checker->arena, &checker->streams,
                (Stream){.header = header, .name = header->name->text, .is_virtual = is_virtual});
}

void spade_declare_streams(Checker *checker) {
    FOR_EACH(header, checker->application->schemas) declare_stream(checker, header, true);
    FOR_EACH(step, checker->application->steps) {
        if (!step->invocation) continue;
        FOR_EACH(header, step->invocation->outputs) declare_stream(checker, header, false);
    }
    FOR_EACH(stream, checker->streams) {
        resolve_schema(checker, stream);
        if (stream->type && !stream->is_virtual)
            stream->queue = program_add_queue(checker->program, stream->name, stream->type);
    }
}

static bool add_member(const Checker *checker, StreamList *members, const Stream *stream, Span span) {
    if (!stream->type) return false;
    if (members->count && members->items[0]->type != stream->type) {
        diagnose_error(checker->diagnostics, span, "\"%s\" cannot be merged with \"%s\", whose schema differs",
                       stream->name, members->items[0]->name);
        return false;
    }
    VECTOR_PUSH(checker->arena, members, stream);
    return true;
}

// The members of `bundle`, `bundle[i]` or `bundle[from:until]`.
static bool select_members(const Checker *checker, const Bundle *bundle, const Syntax *syntax, int64_t range[2]) {
    Diagnostics *diagnostics = checker->diagnostics;
    int64_t count = bundle->members.count;
    range[0] = 0;
    range[1] = count;
    if (count == 0) {
        diagnose_error(diagnostics, syntax->span, "the bundle \"%s\" has no members yet", bundle->name);
        return false;
    }
    if (syntax->kind == SYNTAX_NAME) return true;
    const Syntax *from = syntax_child(syntax, 1);
    if (from && !constant_integer(diagnostics, from, "a position in this bundle", 0, count - 1, &range[0]))
        return false;
    if (syntax->kind == SYNTAX_INDEX) range[1] = range[0] + 1;
    const Syntax *until = syntax->kind == SYNTAX_SLICE ? syntax_child(syntax, 2) : NULL;
    return !until || constant_integer(diagnostics, until, "the end of this slice", range[0] + 1, count, &range[1]);
}

static bool add_bundle_members(const Checker *checker, StreamList *members, Bundle bundle, const Syntax *syntax) {
    enum { MEMBERS_MAX = 1 << 16 };
    int64_t range[2];
    if (bundle.faulty || !select_members(checker, &bundle, syntax, range)) return false;
    if (members->count + range[1] - range[0] > MEMBERS_MAX) {
        diagnose_error(checker->diagnostics, syntax->span, "more than %d streams are merged here", MEMBERS_MAX);
        return false;
    }
    for (int64_t i = range[0]; i < range[1]; i++)
        if (!add_member(checker, members, bundle.members.items[i], syntax->span)) return false;
    return true;
}

static const Syntax *without_subscript(const Syntax *syntax) {
    return syntax->kind == SYNTAX_INDEX || syntax->kind == SYNTAX_SLICE ? syntax_child(syntax, 0) : syntax;
}

static bool add_members(const Checker *checker, StreamList *members, const Syntax *syntax) {
    const Syntax *base = without_subscript(syntax);
    if (base->kind != SYNTAX_NAME) {
        diagnose_error(checker->diagnostics, syntax->span, "expected a stream or a bundle");
        return false;
    }
    const Bundle *bundle = find_bundle(checker, base->token->text);
    if (bundle) return add_bundle_members(checker, members, *bundle, syntax);
    const Stream *stream = spade_find_stream(checker, base->token->text);
    if (!stream)
        report_unknown_stream(checker, base->token);
    else if (stream->is_virtual)
        diagnose_error(checker->diagnostics, base->span, "\"%s\" is a vstream, which has no tuples", stream->name);
    else if (base != syntax)
        diagnose_error(checker->diagnostics, base->span, "\"%s\" is no bundle", stream->name);
    else
        return add_member(checker, members, stream, syntax->span);
    return false;
}

void spade_change_bundle(Checker *checker, const BundleChange *change) {
    if (change->declares && claim_name(checker, change->name)) {
        Bundle fresh = {.name = change->name->text};
        FOR_EACH(name, checker->application->doubtful) fresh.faulty |= strcmp(*name, fresh.name) == 0;
        VECTOR_PUSH(checker->arena, &checker->bundles, fresh);
    }
    Bundle *bundle = find_bundle(checker, change->name->text);
    if (bundle) {
        FOR_EACH(member, change->members) bundle->faulty |= !add_members(checker, &bundle->members, *member);
    } else if (!change->declares) {
        Suggestion suggestion = {.wanted = change->name->text};
        FOR_EACH(known, checker->bundles) suggestion_offer(&suggestion, known->name);
        spade_report_unknown(checker, "bundle", change->name->span, &suggestion);
        // The bundle that was meant now lacks a member, which is no second mistake.
        VECTOR_PUSH(checker->arena, &checker->bundles, (Bundle){.name = change->name->text, .faulty = true});
        if (suggestion.best) find_bundle(checker, suggestion.best)->faulty = true;
    }
}

bool spade_resolve_inlet(Checker *checker, const InputClause *clause, Inlet *inlet) {
    *inlet = (Inlet){.clause = clause};
    bool sound = true;
    FOR_EACH(member, clause->members) sound &= add_members(checker, &inlet->members, *member);
    if (!sound || !inlet->members.count) return false;
    const Stream *first = inlet->members.items[0];
    bool is_bundle = clause->members.count == 1 && inlet->members.count > 1;
    inlet->name = is_bundle ? without_subscript(clause->members.items[0])->token->text : first->name;
    inlet->type = first->type;
    return true;
}
