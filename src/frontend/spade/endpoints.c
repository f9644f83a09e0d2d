// Source, Sink and Udop: the operators that reach outside the program.
#include "frontend/spade/checker.h"

#include "il/spelling.h"
#include "io/network/address.h"
#include "io/open.h"
#include "io/options.h"
#include "runtime/number_text.h"
#include "support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct {
    const char *scheme, *becomes;
} sockets[] = {{"stcp://", "tcp-listen://"}, {"ctcp://", "tcp://"}, {"sudp://", "udp://"}, {"cudp://", "udp://"}};

static const char *socket_path(const Site *site, Span span, const char *scheme, const char *address) {
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    unsigned long port = colon && is_digit(colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
    if (end && port <= UINT16_MAX && (!end[0] || strcmp(end, "/") == 0))
        return arena_format(site->arena, "%s%.*s", scheme, (int)(end - address), address);
    diagnose_error(site->diagnostics, span, "expected host:port in the URI, but found \"%s\"", address);
    return NULL;
}

static const char *uri_path(const Site *site, const Syntax *syntax) {
    static const char file[] = "file:///";
    const char *uri = constant_string(site->diagnostics, syntax, "the URI");
    if (!uri) return NULL;
    if (text_starts_with(text_of(uri), file) && uri[strlen(file)]) return uri + strlen(file);
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        if (text_starts_with(text_of(uri), sockets[i].scheme))
            return socket_path(site, syntax->span, sockets[i].becomes, uri + strlen(sockets[i].scheme));
    if (path_is_broker(uri)) return uri;
    diagnose_error(site->diagnostics, syntax->span, "the URI \"%s\" is not supported", uri);
    diagnose_hint(site->diagnostics, "write file:///relative/path, file:////absolute/path, or stcp, ctcp, sudp or cudp "
                                     "with ://host:port/; or a nats:// or kafka:// address");
    return NULL;
}

typedef struct Flag {
    const char *word;
    Format format;
    Header header;
} Flag;

static const Flag flags[] = {
    {"noDelays", FORMAT_AUTOMATIC, HEADER_AUTOMATIC}, {"csvFormat", FORMAT_CSV, HEADER_AUTOMATIC},
    {"tsvFormat", FORMAT_TSV, HEADER_AUTOMATIC},      {"jsonFormat", FORMAT_JSON_LINES, HEADER_AUTOMATIC},
    {"lineFormat", FORMAT_LINES, HEADER_AUTOMATIC},   {"binFormat", FORMAT_RAW, HEADER_AUTOMATIC},
    {"header", FORMAT_AUTOMATIC, HEADER_PRESENT},     {"noHeader", FORMAT_AUTOMATIC, HEADER_ABSENT},
};

static void apply_flag(const Site *site, const Flag *flag, Span span, EndpointSettings *settings) {
    if ((flag->format && settings->format) || (flag->header && settings->header))
        diagnose_error(site->diagnostics, span, "\"%s\" contradicts or repeats an earlier option", flag->word);
    else if (flag->format)
        settings->format = flag->format;
    else if (flag->header)
        settings->header = flag->header;
    else
        settings->paced = false;
}

// SPADE writes decimal_mark as decimalMark.
static const char *camel_case(Arena *arena, const char *name) {
    char *spelling = arena_string(arena, text_of(name)), *out = spelling;
    for (; *name; name++) *out++ = (char)(*name == '_' ? *++name - 'a' + 'A' : *name);
    *out = '\0';
    return spelling;
}

// A switch is on when it is named alone. False if the entry names no such option.
static bool apply_file_option(const Site *site, Entry entry, Suggestion *suggestion, FileOptions *file) {
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        if (!option->suits[site->outputs.count ? DIRECTION_IN : DIRECTION_OUT]) continue;
        const char *name = camel_case(site->arena, option->name);
        suggestion_offer(suggestion, name);
        if (entry.name ? strcasecmp(entry.name->text, name) != 0 : !entry_is_flag(&entry, name)) continue;
        const Token *token = entry.value->token;
        bool is_word = token_is(token, "true") || token_is(token, "false");
        const char *value = !entry.name ? (file_option_is_switch(option) ? "true" : "")
                            : is_word   ? token->text
                                        : constant_string(site->diagnostics, entry.value, name);
        if (value && !file_option_set(option, file, value))
            diagnose_error(site->diagnostics, entry.value->span, "%s takes %s", name, option->wanted);
        return true;
    }
    return false;
}

static bool apply_layout_option(const Site *site, Entry entry, Suggestion *suggestion, EndpointSettings *settings) {
    suggestion_offer(suggestion, "timeFormat");
    suggestion_offer(suggestion, "delimiter");
    suggestion_offer(suggestion, "skip");
    if (!entry.name) return false;
    const char *name = entry.name->text;
    int64_t lines = 0;
    if (strcasecmp(name, "timeFormat") == 0) {
        settings->time_format = constant_string(site->diagnostics, entry.value, name);
    } else if (strcasecmp(name, "delimiter") == 0) {
        const char *text = constant_string(site->diagnostics, entry.value, name);
        if (text && strlen(text) != 1)
            diagnose_error(site->diagnostics, entry.value->span, "a delimiter is one ASCII character");
        if (text) settings->separator = *text;
    } else if (strcasecmp(name, "skip") == 0 && site->outputs.count) {
        constant_integer(site->diagnostics, entry.value, name, 0, INT32_MAX, &lines);
        settings->skip = (uint32_t)lines;
    } else {
        return false;
    }
    return true;
}

static void apply_option(const Site *site, Entry option, EndpointSettings *settings) {
    const Token *word = option.name ? option.name : option.value->token;
    Suggestion suggestion = {.wanted = word->text};
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        suggestion_offer(&suggestion, flag->word);
        if (!entry_is_flag(&option, flag->word)) continue;
        apply_flag(site, flag, word->span, settings);
        return;
    }
    if (apply_file_option(site, option, &suggestion, &settings->file) ||
        apply_layout_option(site, option, &suggestion, settings))
        return;
    const char *const names[] = {"initDelay=", "throttledRate="};
    double *const values[] = {&settings->initial_delay, &settings->rows_per_second};
    for (size_t i = 0; i < COUNT_OF(names) && site->outputs.count; i++) {
        suggestion_offer(&suggestion, names[i]);
        if (!option.name || strcasecmp(arena_format(site->arena, "%s=", word->text), names[i]) != 0) continue;
        if (constant_seconds(site->diagnostics, option.value, word->text, values[i]) && i == 1 && *values[i] == 0)
            diagnose_error(site->diagnostics, option.value->span, "%s must be above 0", word->text);
        return;
    }
    diagnose_error(site->diagnostics, word->span, "%s has no option \"%s%s\"", site->call->name->text, word->text,
                   option.name ? "=" : "");
    diagnose_suggestion(site->diagnostics, &suggestion);
}

static bool is_delimited(Format format) {
    return format == FORMAT_AUTOMATIC || format == FORMAT_CSV || format == FORMAT_TSV;
}

// The URI and the options after it.
static Endpoint read_endpoint(const Site *site, const char *name, const Type *row) {
    Endpoint endpoint = {.settings = {.name = name, .row = row, .paced = true}, .span = site->node.span};
    EndpointSettings *settings = &endpoint.settings;
    EntryList parameters = site->call->parameters;
    uint32_t errors = site->diagnostics->error_count;
    if (parameters.count && !parameters.items[0].name)
        settings->path = uri_path(site, parameters.items[0].value);
    else
        site_expect_parameters(site, 1, 1, "a URI, such as \"file:///data.csv\", and then options");
    for (uint32_t i = 1; i < parameters.count; i++) apply_option(site, entry_as_option(parameters.items[i]), settings);
    if (site->diagnostics->error_count != errors) return endpoint;
    Format format = format_settle(settings);
    const char *obstacle = format_obstacle(site->arena, format ? format : FORMAT_CSV, row);
    if (obstacle) diagnose_error(site->diagnostics, site->node.span, "%s", obstacle);
    settings->paced &= site->outputs.count && is_delimited(format);
    if (settings->paced) settings->format = format ? format : FORMAT_CSV;
    return endpoint;
}

// pick := column ["-" column], counted from 1
static bool add_pick(const Site *site, const Entry *pick, IndexList *columns) {
    enum { COLUMNS_MAX = 1 << 16 };
    if (pick->name) {
        diagnose_error(site->diagnostics, pick->name->span, "a Source's braces hold column numbers, such as {2, 4-6}");
        return false;
    }
    bool is_range = syntax_is_infix(pick->value, EXPRESSION_SUBTRACT);
    const Syntax *from = is_range ? syntax_child(pick->value, 0) : pick->value;
    const Syntax *to = is_range ? syntax_child(pick->value, 1) : pick->value;
    int64_t first = 0, last = 0;
    if (!constant_integer(site->diagnostics, from, "a column", 1, COLUMNS_MAX, &first) ||
        !constant_integer(site->diagnostics, to, "the end of this range", first, COLUMNS_MAX, &last))
        return false;
    for (int64_t column = first; column <= last; column++) VECTOR_PUSH(site->arena, columns, (uint32_t)column - 1);
    return true;
}

static void pick_columns(const Site *site, EndpointSettings *settings) {
    EntryList picks = site->call->assignments;
    IndexList columns = {0};
    FOR_EACH(pick, picks)
        if (!add_pick(site, pick, &columns)) return;
    Span span = span_join(picks.items[0].value->span, picks.items[picks.count - 1].value->span);
    if (settings->path && !is_delimited(format_settle(settings)))
        diagnose_error(site->diagnostics, span, "only csvFormat and tsvFormat have columns to pick");
    else if (columns.count != settings->row->count)
        diagnose_error(site->diagnostics, span, "the number of columns picked is %u, but that of attributes is %u",
                       columns.count, settings->row->count);
    settings->columns = columns.items;
}

static void add_input(Site *site, Endpoint input) {
    Program *program = site->checker->program;
    site->node.kind = OPERATOR_SOURCE;
    site->node.endpoint = program->inputs.count;
    VECTOR_PUSH(site->arena, &program->inputs, input);
}

void spade_lower_source(Site *site) {
    const Stream *stream = site->outputs.items[0];
    Endpoint input = read_endpoint(site, stream->name, stream->type);
    if (site->call->assignments.count) pick_columns(site, &input.settings);
    add_input(site, input);
}

static bool output_exists(const Program *program, const char *name) {
    FOR_EACH(output, program->outputs)
        if (strcmp(output->settings.name, name) == 0) return true;
    return false;
}

// A stream's second Sink is Name_2, unless some stream has that name.
static const char *output_name(const Site *site, const char *stream) {
    const char *name = stream;
    for (uint32_t number = 2;
         output_exists(site->checker->program, name) || (name != stream && spade_find_stream(site->checker, name));
         number++)
        name = arena_format(site->arena, "%s_%u", stream, number);
    return name;
}

void spade_lower_sink(Site *site) {
    Program *program = site->checker->program;
    const Inlet *inlet = &site->inputs.items[0];
    bool merged = inlet->clause->members.count > 1;
    const char *name = output_name(site, merged ? program->queues.items[site->node.inputs.items[0]].name : inlet->name);
    Endpoint output = read_endpoint(site, name, inlet->type);
    site->node.kind = OPERATOR_SINK;
    site->node.endpoint = program->outputs.count;
    VECTOR_PUSH(site->arena, &program->outputs, output);
}

static const char *setting_value(const Site *site, const Syntax *syntax) {
    Constant number = constant_evaluate(syntax);
    if (number.type && type_is_integer(number.type)) return arena_format(site->arena, "%" PRId64, number.integer);
    if (number.type) {
        char digits[NUMBER_TEXT_MAX];
        return arena_string(site->arena, (Text){digits, (size_t)(write_f64(digits, number.real) - digits)});
    }
    if (token_is(syntax->token, "true") || token_is(syntax->token, "false")) return syntax->token->text;
    return constant_string(site->diagnostics, syntax, "a setting");
}

static void add_setting(const Site *site, External *external, Entry entry) {
    if (!entry.name) {
        diagnose_error(site->diagnostics, entry.value->span, "a Udop's braces hold settings, such as key=\"value\"");
        return;
    }
    FOR_EACH(setting, external->settings)
        if (token_is(entry.name, setting->name))
            diagnose_error(site->diagnostics, entry.name->span, "\"%s\" is set twice", setting->name);
    ForeignSetting setting = {entry.name->text, setting_value(site, entry.value)};
    VECTOR_PUSH(site->arena, &external->settings, setting);
}

static const char *udop_name(const Site *site, const Syntax *syntax) {
    const char *name = constant_string(site->diagnostics, syntax, "a Udop's name");
    if (!name) return NULL;
    bool plain = name[0] && !is_digit(name[0]);
    for (const char *byte = name; *byte; byte++) plain &= is_name_byte(*byte);
    if (plain) return name;
    diagnose_error(site->diagnostics, syntax->span, "a Udop's name must be a C identifier");
    diagnose_hint(site->diagnostics, "name its file like this: [\"Name\", file=\"path.c\"]");
    return NULL;
}

// parameters := name ["," "file" "=" string]
static void locate_udop(const Site *site, External *external) {
    EntryList parameters = site->call->parameters;
    Entry file = parameters.count == 2 ? entry_as_option(parameters.items[1]) : (Entry){0};
    bool has_file = file.name && token_is(file.name, "file") && !parameters.items[0].name;
    if (!has_file && !site_expect_parameters(site, 1, 1, "its name, and then perhaps file=\"path.c\"")) return;
    external->name = udop_name(site, parameters.items[0].value);
    if (!external->name) return;
    external->span = parameters.items[has_file].value->span;
    const char *path = has_file ? constant_string(site->diagnostics, file.value, "a Udop's file")
                                : arena_format(site->arena, "%s.c", external->name);
    if (!path) return;
    external->file = path_beside(site->arena, site->checker->origin, path);
    if (access(external->file, R_OK) != 0)
        diagnose_error(site->diagnostics, external->span, "cannot read %s: %s", external->file, strerror(errno));
}

void spade_lower_udop(Site *site) {
    External *external = ARENA_NEW(site->arena, External);
    locate_udop(site, external);
    FOR_EACH(entry, site->call->assignments) add_setting(site, external, entry_as_option(*entry));
    if (site->inputs.count) {
        site->node.kind = OPERATOR_EXTERNAL;
        site->node.external = external;
    } else if (site->outputs.count == 1) {
        const Stream *stream = site->outputs.items[0];
        add_input(site, (Endpoint){{.name = stream->name, .row = stream->type}, site->node.span, .external = external});
    } else {
        diagnose_error(site->diagnostics, site->node.span, "a Udop without inputs is a source, and takes 1 output");
    }
}
