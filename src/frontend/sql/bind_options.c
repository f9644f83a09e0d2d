// The options of WITH (...) and of read_csv(...).
#include "frontend/sql/bind.h"

#include "io/network/address.h"
#include "io/options.h"
#include "support/environment.h"

#include <string.h>

static const char *from_environment(Binder *binder, const Node *value) {
    Error error;
    const char *text = with_environment(binder->arena, value->text, NULL, &error);
    if (!text) fault(binder, value->span, "%s", error.message);
    return text;
}

const char *option_text(Binder *binder, const Option *option) {
    const Node *value = option->value;
    if (value->kind == NODE_STRING) return from_environment(binder, value);
    if (value->kind == NODE_NAME || value->kind == NODE_NUMBER) return value->text;
    fault(binder, value->span, "%s takes a plain value, such as 'text'", option->name.text);
    return NULL;
}

typedef struct Setting {
    Binder *binder;
    Input *input;
    Name *op;
    Span span;           // Of the value.
    const char *written; // The value, with any ${NAME} still in it.
} Setting;

// Each gives NULL, or what the option takes.
static const char *set_path(const Setting *setting, const char *value) {
    setting->input->settings.path = path_to_keep(setting->binder->arena, setting->written, value);
    return *value ? NULL : "a file's path, an address or '-'";
}

static const char *set_format(const Setting *setting, const char *value) {
    static const struct {
        const char *word;
        Format format;
    } formats[] = {{"csv", FORMAT_CSV},         {"tsv", FORMAT_TSV},           {"jsonl", FORMAT_JSON_LINES},
                   {"json", FORMAT_JSON_LINES}, {"ndjson", FORMAT_JSON_LINES}, {"lines", FORMAT_LINES}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!same_name(value, formats[i].word)) continue;
        setting->input->settings.format = formats[i].format;
        return NULL;
    }
    return "'csv', 'tsv', 'jsonl' or 'lines'";
}

static const char *set_header(const Setting *setting, const char *value) {
    bool present = same_name(value, "true") || same_name(value, "1");
    setting->input->settings.header = present ? HEADER_PRESENT : HEADER_ABSENT;
    return present || same_name(value, "false") || same_name(value, "0") ? NULL : "true or false";
}

static const char *set_delimiter(const Setting *setting, const char *value) {
    if (strcmp(value, "\\t") == 0) value = "\t";
    setting->input->settings.separator = *value;
    return strlen(value) == 1 && !strchr("\"\r\n", *value) ? NULL : "one character, other than a quote or a line end";
}

static const char *set_skip(const Setting *setting, const char *value) {
    int64_t lines = 0;
    bool sound = node_integer(&(Node){.kind = NODE_NUMBER, .text = value}, &lines) && lines >= 0 && lines <= INT32_MAX;
    setting->input->settings.skip = (uint32_t)lines;
    return sound ? NULL : "a number of lines";
}

static const char *set_time_format(const Setting *setting, const char *value) {
    setting->input->settings.time_format = value;
    return *value ? NULL : "a pattern such as '%d/%m/%Y %H:%M'";
}

static const char *set_idle_timeout(const Setting *setting, const char *value) {
    bool sound = node_duration(&(Node){.kind = NODE_STRING, .text = value}, &type_time, &setting->input->idle);
    return sound && setting->input->idle > 0 ? NULL : "a length of time, such as '30s'";
}

static const char *set_op_column(const Setting *setting, const char *value) {
    *setting->op = (Name){value, setting->span};
    return NULL;
}

static const struct {
    const char *name;
    const char *(*set)(const Setting *setting, const char *value);
} known[] = {
    {"path", set_path},
    {"format", set_format},
    {"header", set_header},
    {"delimiter", set_delimiter},
    {"delim", set_delimiter},
    {"sep", set_delimiter},
    {"skip", set_skip},
    {"time_format", set_time_format},
    {"timestampformat", set_time_format},
    {"idle_timeout", set_idle_timeout},
    {"op_column", set_op_column},
};

// Those of Flink's Kafka connector. The broker's client checks the rest, since the path may yet be replaced.
static bool is_for_client(const char *name) {
    return strncmp(name, "properties.", strlen("properties.")) == 0 || strncmp(name, "scan.", strlen("scan.")) == 0 ||
           same_name(name, "connector") || same_name(name, "topic");
}

static bool bind_client_option(const Setting *setting, const Option *option) {
    const char *name = option->name.text;
    const char *obstacle = strchr(name, '.') ? client_setting_obstacle(setting->binder->arena, name) : NULL;
    if (obstacle) fault(setting->binder, option->name.span, "%s", obstacle);
    if (obstacle || !option_text(setting->binder, option)) return false;
    VECTOR_PUSH(setting->binder->arena, &setting->input->settings.client,
                (ForeignSetting){option->name.text, setting->written});
    return true;
}

// Flink gives the address in three options.
static bool bind_connector(Binder *binder, Input *input) {
    SettingList *client = &input->settings.client;
    const char *connector = client_setting_remove(client, "connector"), *topic = client_setting_remove(client, "topic"),
               *brokers = client_setting_remove(client, "properties.bootstrap.servers");
    if (!connector && !topic && !brokers) return true;
    bool sound = connector && same_name(connector, "kafka") && topic && brokers && !input->settings.path;
    if (sound) input->settings.path = arena_format(binder->arena, "kafka://%s/%s", brokers, topic);
    if (!sound)
        fault(binder, input->span,
              "give either a path, or all of connector = 'kafka', topic and 'properties.bootstrap.servers'");
    return sound;
}

static bool bind_option(const Setting *setting, const Option *option) {
    Binder *binder = setting->binder;
    if (is_for_client(option->name.text)) return bind_client_option(setting, option);
    Suggestion suggestion = {.wanted = option->name.text};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        suggestion_offer(&suggestion, known[i].name);
        if (!same_name(option->name.text, known[i].name)) continue;
        const char *value = option_text(binder, option), *wanted = value ? known[i].set(setting, value) : NULL;
        if (wanted) fault(binder, setting->span, "%s takes %s", option->name.text, wanted);
        return value && !wanted;
    }
    for (const FileOption *other = file_options; other < file_options + FILE_OPTION_COUNT; other++) {
        suggestion_offer(&suggestion, other->name);
        if (!same_name(option->name.text, other->name)) continue;
        const char *value = option_text(binder, option);
        bool taken = value && file_option_set(other, &setting->input->settings.file, value);
        if (value && !taken) fault(binder, setting->span, "%s takes %s", other->name, other->wanted);
        return taken;
    }
    fault(binder, option->name.span, "the option %s is not supported", option->name.text);
    diagnose_suggestion(binder->diagnostics, &suggestion);
    if (!suggestion.best)
        diagnose_hint(binder->diagnostics, "path says where the rows are, and format how they are written");
    return false;
}

bool bind_options(Binder *binder, OptionList options, Input *input, Name *op) {
    bool sound = true;
    FOR_EACH(option, options)
        sound &= bind_option(&(Setting){binder, input, op, option->value->span, option->value->text}, option);
    input->settings.timezone = binder->scalars.timezone;
    input->settings.nulls = true;
    return sound && bind_connector(binder, input);
}
