// Reads the options of inputs, outputs and external operators.
#include "il/parser.h"

#include "io/options.h"
#include "runtime/format_word.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

typedef enum Option {
    OPTION_PATH,
    OPTION_FORMAT,
    OPTION_HEADER,
    OPTION_DELIMITER,
    OPTION_TIMEZONE,
    OPTION_TIME_FORMAT,
    OPTION_SKIP,
    OPTION_INFERRED,
    OPTION_NULLS,
    OPTION_COLUMNS,
    OPTION_DATES,
    OPTION_PACED,
    OPTION_INITIAL_DELAY,
    OPTION_ROWS_PER_SECOND,
    OPTION_IDLE_TIMEOUT,
    OPTION_CLIENT,
    OPTION_ITEMS,
    OPTION_LEAD,
    OPTION_ROUND,
    OPTION_FIRST,
    OPTION_SHED,
    OPTION_TIME,
    OPTION_CHANGES,
    OPTION_EXTERNAL,
    OPTION_NAME,
    OPTION_FILE,
    OPTION_SETTINGS,
    OPTION_COUNT
} Option;

enum { OF_INPUT = 1, OF_OUTPUT = 2, OF_OPERATOR = 4 };

static const struct {
    const char *name;
    unsigned owners;
} options[OPTION_COUNT] = {
    [OPTION_PATH] = {"path", OF_INPUT | OF_OUTPUT},
    [OPTION_FORMAT] = {"format", OF_INPUT | OF_OUTPUT},
    [OPTION_HEADER] = {"header", OF_INPUT | OF_OUTPUT},
    [OPTION_DELIMITER] = {"delimiter", OF_INPUT | OF_OUTPUT},
    [OPTION_TIMEZONE] = {"timezone", OF_INPUT | OF_OUTPUT},
    [OPTION_TIME_FORMAT] = {"time_format", OF_INPUT | OF_OUTPUT},
    [OPTION_SKIP] = {"skip", OF_INPUT},
    [OPTION_INFERRED] = {"inferred", OF_INPUT},
    [OPTION_NULLS] = {"nulls", OF_INPUT | OF_OUTPUT},
    [OPTION_COLUMNS] = {"columns", OF_INPUT},
    [OPTION_DATES] = {"dates", OF_INPUT},
    [OPTION_PACED] = {"paced", OF_INPUT},
    [OPTION_INITIAL_DELAY] = {"initial_delay", OF_INPUT},
    [OPTION_ROWS_PER_SECOND] = {"rows_per_second", OF_INPUT},
    [OPTION_IDLE_TIMEOUT] = {"idle_timeout", OF_INPUT},
    [OPTION_CLIENT] = {"client", OF_INPUT | OF_OUTPUT},
    [OPTION_ITEMS] = {"items", OF_INPUT},
    [OPTION_LEAD] = {"lead", OF_INPUT},
    [OPTION_ROUND] = {"round", OF_INPUT},
    [OPTION_FIRST] = {"first", OF_INPUT},
    [OPTION_SHED] = {"shed", OF_INPUT},
    [OPTION_TIME] = {"time", OF_INPUT},
    [OPTION_CHANGES] = {"changes", OF_OUTPUT},
    [OPTION_EXTERNAL] = {"external", OF_INPUT},
    [OPTION_NAME] = {"name", OF_OPERATOR},
    [OPTION_FILE] = {"file", OF_INPUT | OF_OPERATOR},
    [OPTION_SETTINGS] = {"settings", OF_INPUT | OF_OPERATOR},
};

static const char *parse_string(Parser *parser) {
    const Token *token = parser_take(parser, TOKEN_TEXT, "text in quotes");
    if (!token) return "";
    if (strlen(token->text.bytes) != token->text.length)
        parser_fault(parser, token->span, "an option cannot hold a zero byte");
    return token->text.bytes;
}

static bool parse_flag(Parser *parser) {
    static const char *const words[] = {"false", "true"};
    return parser_take_word(parser, words, COUNT_OF(words), "true or false") == 1;
}

static double parse_amount(Parser *parser) {
    if (!parser_sees_number(parser)) parser_want(parser, "a number");
    const Expression *number = parser->cursor.lost ? NULL : parse_number(parser);
    if (!number) return 0;
    if (number->kind == EXPRESSION_FLOAT) return number->real;
    return (double)number->integer / pow(10, number->type->scale);
}

static Format parse_format(Parser *parser) {
    const Token *token = parser->cursor.at;
    Suggestion suggestion = {.wanted = parse_string(parser)};
    for (Format format = FORMAT_CSV; format <= FORMAT_RAW; format++) {
        if (strcmp(format_word(format), suggestion.wanted) == 0) return format;
        suggestion_offer(&suggestion, format_word(format));
    }
    if (parser_fault(parser, token->span,
                     "the format must be \"csv\", \"tsv\", \"jsonl\", \"lines\", \"text\" or \"raw\""))
        diagnose_suggestion(parser->diagnostics, &suggestion);
    return FORMAT_AUTOMATIC;
}

static char parse_delimiter(Parser *parser) {
    const Token *token = parser->cursor.at;
    const char *text = parse_string(parser);
    if (strlen(text) != 1) parser_fault(parser, token->span, "a delimiter is one ASCII character");
    return text[0];
}

// columns :=  "[" { number } "]"
static const uint32_t *parse_columns(Parser *parser, const Type *row) {
    const Token *open = parser->cursor.at;
    IndexList columns = {0};
    parser_expect(parser, "[");
    for (bool first = true; parser_next_item(parser, &first, "]");) {
        int64_t column = parser_take_count(parser, 1, INT32_MAX, "a column");
        VECTOR_PUSH(parser->arena, &columns, (uint32_t)column - 1);
    }
    if (row && row->kind == TYPE_RECORD && row->count != columns.count)
        parser_fault(parser, parser_span_from(parser, open), "this must list one column for each of the %u fields",
                     row->count);
    return columns.items;
}

// dates := "[" { name } "]"
static const bool *parse_dates(Parser *parser, const Type *row) {
    uint32_t count = row && row->kind == TYPE_RECORD ? row->count : 0;
    bool *dates = ARENA_ARRAY(parser->arena, bool, count);
    parser_expect(parser, "[");
    for (bool first = true; parser_next_item(parser, &first, "]");) {
        const Token *name = parser_take_name(parser, "a field's name");
        if (!name) break;
        uint32_t i = 0;
        while (i < count && !text_is(name->text, row->fields[i].name)) i++;
        const Type *type = i < count ? row->fields[i].type : NULL;
        if (type && (type->kind == TYPE_OPTIONAL ? type->element : type)->kind == TYPE_TEXT)
            dates[i] = true;
        else
            parser_fault(parser, name->span, "the row has no text field \"%s\"", name->text.bytes);
    }
    return dates;
}

// settings := "{" { name ":" text } "}"
static void parse_settings(Parser *parser, SettingList *settings) {
    parser_expect(parser, "{");
    for (bool first = true; parser_next_item(parser, &first, "}");) {
        const Token *name = parser_take_name(parser, "a setting's name");
        if (!name || !parser_expect(parser, ":")) return;
        ForeignSetting setting = {name->text.bytes, parse_string(parser)};
        VECTOR_PUSH(parser->arena, settings, setting);
    }
}

static const Function *parse_function_name(Parser *parser) {
    const Token *name = parser_take_name(parser, "a function's name");
    return name ? parser_find_function(parser, name) : NULL;
}

static void parse_value(Parser *parser, Option option, Endpoint *endpoint, External *external) {
    EndpointSettings *settings = &endpoint->settings;
    switch (option) {
    case OPTION_PATH: settings->path = parse_string(parser); break;
    case OPTION_FORMAT: settings->format = parse_format(parser); break;
    case OPTION_HEADER: settings->header = parse_flag(parser) ? HEADER_PRESENT : HEADER_ABSENT; break;
    case OPTION_DELIMITER: settings->separator = parse_delimiter(parser); break;
    case OPTION_TIMEZONE: settings->timezone = parse_string(parser); break;
    case OPTION_TIME_FORMAT: settings->time_format = parse_string(parser); break;
    case OPTION_SKIP: settings->skip = (uint32_t)parser_take_count(parser, 0, INT32_MAX, "a number of lines"); break;
    case OPTION_INFERRED: settings->inferred = parse_flag(parser); break;
    case OPTION_NULLS: settings->nulls = parse_flag(parser); break;
    case OPTION_COLUMNS: settings->columns = parse_columns(parser, settings->row); break;
    case OPTION_DATES: settings->dates = parse_dates(parser, settings->row); break;
    case OPTION_PACED: settings->paced = parse_flag(parser); break;
    case OPTION_INITIAL_DELAY: settings->initial_delay = parse_amount(parser); break;
    case OPTION_ROWS_PER_SECOND: settings->rows_per_second = parse_amount(parser); break;
    case OPTION_IDLE_TIMEOUT: settings->idle_timeout = parse_amount(parser); break;
    case OPTION_CLIENT: parse_settings(parser, &settings->client); break;
    case OPTION_ITEMS: settings->items = (uint32_t)parser_take_count(parser, 1, ITEMS_MAX, "a count"); break;
    case OPTION_LEAD: settings->lead = (uint64_t)parser_take_count(parser, 0, INT64_MAX, "a count"); break;
    case OPTION_ROUND: settings->round = (uint64_t)parser_take_count(parser, 1, INT64_MAX, "a count"); break;
    case OPTION_FIRST: settings->first = parse_flag(parser); break;
    case OPTION_SHED: settings->never_shed = !parse_flag(parser); break;
    case OPTION_TIME: endpoint->time_of = parse_function_name(parser); break;
    case OPTION_CHANGES: settings->changes = parse_flag(parser); break;
    case OPTION_EXTERNAL:
    case OPTION_NAME: external->name = parse_string(parser); break;
    case OPTION_FILE: external->file = path_beside(parser->arena, parser->file->path, parse_string(parser)); break;
    case OPTION_SETTINGS: parse_settings(parser, &external->settings); break;
    case OPTION_COUNT: break;
    }
}

static bool suits(const FileOption *option, unsigned owner) {
    return owner != OF_OPERATOR && option->suits[owner == OF_INPUT ? DIRECTION_IN : DIRECTION_OUT];
}

// False if no such option comes next.
static bool parse_file_option(Parser *parser, unsigned owner, FileOptions *file) {
    const Token *name = parser->cursor.at;
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        if (!suits(option, owner) || !parser_accept(parser, option->name)) continue;
        if (file_option_get(option, file)) parser_fault(parser, name->span, "\"%s\" is given twice", option->name);
        parser_expect(parser, "=");
        const Token *token = parser->cursor.at;
        const char *value = !file_option_is_switch(option) ? parse_string(parser)
                            : parse_flag(parser)           ? "true"
                                                           : "false";
        if (!file_option_set(option, file, value))
            parser_fault(parser, token->span, "%s takes %s", option->name, option->wanted);
        return true;
    }
    return false;
}

static Option parse_option_name(Parser *parser, unsigned owner) {
    const char *names[OPTION_COUNT + FILE_OPTION_COUNT];
    Option offered[OPTION_COUNT + FILE_OPTION_COUNT + 1];
    size_t count = 0;
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (!(options[option].owners & owner)) continue;
        offered[count] = option;
        names[count++] = options[option].name;
    }
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        if (!suits(option, owner)) continue;
        offered[count] = OPTION_COUNT;
        names[count++] = option->name;
    }
    offered[count] = OPTION_COUNT;
    const char *wanted = owner == OF_INPUT    ? "an option of an input"
                         : owner == OF_OUTPUT ? "an option of an output"
                                              : "name, file or settings";
    return offered[parser_take_word(parser, names, count, wanted)];
}

// options := "with" "(" { name "=" value } ")"
// Gives what they say of the user's C, or NULL if they say nothing.
static const External *parse_options(Parser *parser, unsigned owner, Endpoint *endpoint) {
    External *external = ARENA_NEW(parser->arena, External);
    const Token *with = parser->cursor.at;
    uint64_t given = 0;
    parser_expect(parser, "with");
    parser_expect(parser, "(");
    for (bool first = true; parser_next_item(parser, &first, ")");) {
        if (parse_file_option(parser, owner, &endpoint->settings.file)) continue;
        const Token *name = parser->cursor.at;
        Option option = parse_option_name(parser, owner);
        if (given >> option & 1) parser_fault(parser, name->span, "\"%s\" is given twice", name->text.bytes);
        given |= (uint64_t)1 << option;
        parser_expect(parser, "=");
        parse_value(parser, option, endpoint, external);
    }
    external->span = parser_span_from(parser, with);
    return owner == OF_OPERATOR || given >> OPTION_EXTERNAL ? external : NULL;
}

void parse_endpoint_options(Parser *parser, Endpoint *endpoint, bool input) {
    endpoint->external = parse_options(parser, input ? OF_INPUT : OF_OUTPUT, endpoint);
}

const External *parse_external_options(Parser *parser) {
    Endpoint unused = {0};
    return parse_options(parser, OF_OPERATOR, &unused);
}
