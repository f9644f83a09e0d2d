#include "io/network/address.h"

#include "runtime/format_word.h"
#include "support/diagnostics.h"
#include "support/environment.h"
#include "support/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    OF_TCP = 1 << SCHEME_TCP | 1 << SCHEME_TCP_LISTEN,
    OF_NATS = 1 << SCHEME_NATS,
    OF_KAFKA = 1 << SCHEME_KAFKA,
    OF_BROKERS = OF_NATS | OF_KAFKA,
    OF_ALL = (1 << SCHEME_COUNT) - 1,
};

static const char *const prefixes[SCHEME_COUNT] = {"tcp://", "tcp-listen://", "udp://", "nats://", "kafka://"};

// A name that ends with a dot stands for all that begin with it.
static const struct {
    const char *name;
    unsigned schemes;
} known_options[] = {
    {"format", OF_ALL},
    {"keep_open", OF_TCP},
    {"stream", OF_NATS},
    {"scan.startup.mode", OF_BROKERS},
    {"scan.startup.timestamp-millis", OF_BROKERS},
    {"scan.startup.specific-offsets", OF_KAFKA},
    {"scan.bounded.mode", OF_BROKERS},
    {"properties.", OF_BROKERS},
};

static bool begins_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

// SCHEME_COUNT if it has none of them.
static Scheme scheme_of(const char *path) {
    Scheme scheme = SCHEME_TCP;
    while (scheme < SCHEME_COUNT && !begins_with(path, prefixes[scheme])) scheme++;
    return scheme;
}

bool path_is_address(const char *path) {
    size_t length = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+-");
    return length > 0 && begins_with(path + length, "://");
}

bool path_is_broker(const char *path) { return 1U << scheme_of(path) & OF_BROKERS; }

bool path_has_partitions(const char *path) { return scheme_of(path) == SCHEME_KAFKA; }

// If a variable holds the scheme, the scheme is put in front as well, so that the path is still known for an address.
const char *path_to_keep(Arena *arena, const char *written, const char *expanded) {
    if (!path_is_address(expanded)) return expanded;
    if (path_is_address(written)) return written;
    return arena_format(arena, "%.*s://%s", (int)strcspn(expanded, ":"), expanded, written);
}

static const char *option_obstacle(Arena *arena, const char *name, unsigned schemes) {
    Suggestion suggestion = {.wanted = name};
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        const char *known = known_options[i].name;
        bool family = known[strlen(known) - 1] == '.';
        if (!(known_options[i].schemes & schemes)) continue;
        if (family ? begins_with(name, known) : strcmp(name, known) == 0) return NULL;
        suggestion_offer(&suggestion, known);
        names = arena_format(arena, "%s%s%s%s", names, *names ? ", " : "", known, family ? "*" : "");
    }
    if (suggestion.best) return arena_format(arena, "there is no option %s; did you mean %s?", name, suggestion.best);
    return arena_format(arena, "there is no option %s; there are %s", name, names);
}

const char *client_setting_obstacle(Arena *arena, const char *name) { return option_obstacle(arena, name, OF_BROKERS); }

const char *client_setting_remove(SettingList *settings, const char *name) {
    const char *value = NULL;
    uint32_t kept = 0;
    FOR_EACH(setting, *settings) {
        if (text_equal_folded(text_of(setting->name), text_of(name)))
            value = setting->value;
        else
            settings->items[kept++] = *setting;
    }
    settings->count = kept;
    return value;
}

const char *address_option(const Address *address, const char *name) {
    const char *value = NULL;
    FOR_EACH(option, address->options)
        if (strcmp(option->name, name) == 0) value = option->value;
    return value;
}

// A % that two hexadecimal digits do not follow is itself.
static const char *unescaped(Arena *arena, const char *start, size_t length) {
    char *text = arena_string(arena, (Text){start, length}), *to = text;
    for (const char *from = text; *from; to++) {
        bool escape = *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = (char)(escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += escape ? 3 : 1;
    }
    *to = '\0';
    return text;
}

static void hide(Address *address, const char *text) {
    if (text && *text) VECTOR_PUSH(&address->arena, &address->hidden, text);
}

static bool expand(Address *address, const char **text, Error *error) {
    StringList names = {0};
    if (*text && !(*text = with_environment(&address->arena, *text, &names, error))) return false;
    FOR_EACH(name, names) hide(address, getenv(*name));
    return true;
}

static void split_login(Address *address, const char *login, size_t length) {
    const char *colon = memchr(login, ':', length), *password = colon ? colon + 1 : login;
    address->user = colon ? unescaped(&address->arena, login, (size_t)(colon - login)) : NULL;
    address->password = unescaped(&address->arena, password, (size_t)(login + length - password));
}

static void split_options(Address *address, const char *at) {
    while (*at++) {
        size_t length = strcspn(at, "&"), name_length = strcspn(at, "=&"),
               skipped = name_length + (name_length < length);
        ForeignSetting option = {unescaped(&address->arena, at, name_length),
                                 unescaped(&address->arena, at + skipped, length - skipped)};
        if (length) VECTOR_PUSH(&address->arena, &address->options, option);
        at += length;
    }
}

// Takes the login and the options off what follows the scheme, and gives the hosts and the name.
static const char *split(Address *address, const char *rest) {
    size_t login = login_length(text_of(rest)), length = strcspn(rest + login, "?");
    if (login) split_login(address, rest, login - 1);
    split_options(address, rest + login + length);
    return arena_string(&address->arena, (Text){rest + login, length});
}

// A password or an option is expanded once it stands alone, so that its value may hold any character. A variable in
// place of the hosts may hold more of the address, or all of it.
static bool read_parts(Address *address, const char *path, Error *error) {
    const char *prefix = prefixes[address->scheme], *written = split(address, path + strlen(prefix)), *place = written;
    if (!expand(address, &address->user, error) || !expand(address, &address->password, error)) return false;
    FOR_EACH(option, address->options)
        if (!expand(address, &option->value, error)) return false;
    if (!expand(address, &place, error)) return false;
    bool varies = strcmp(place, written) != 0;
    if (varies) place = split(address, place + (begins_with(place, prefix) ? strlen(prefix) : 0));
    size_t length = strcspn(place, "/");
    const char *name = place + length + (place[length] == '/');
    address->hosts = arena_string(&address->arena, (Text){place, length});
    address->name = unescaped(&address->arena, name, strlen(name));
    for (const char *host = address->hosts; varies && *host; host += length + (host[length] == ',')) {
        length = strcspn(host, ",");
        hide(address, arena_string(&address->arena, (Text){host, length}));
    }
    return true;
}

static bool check_secret(Address *address, const char *secret, Error *error) {
    hide(address, secret);
    return !secret || strcmp(secret, SECRET_MASK) != 0 ||
           FAIL(error, "a secret was left out when this program was printed; write ${NAME} for " SECRET_MASK
                       " to read it from the environment");
}

static Format format_named(const char *word) {
    for (Format format = FORMAT_CSV; word && format <= FORMAT_RAW; format++)
        if (strcmp(word, format_word(format)) == 0) return format;
    return word && strcmp(word, "json") == 0 ? FORMAT_JSON_LINES : FORMAT_AUTOMATIC;
}

static bool check_parts(Address *address, Error *error) {
    FOR_EACH(option, address->options) {
        const char *obstacle = option_obstacle(&address->arena, option->name, 1U << address->scheme);
        if (obstacle) return FAIL(error, "%s", obstacle);
        if (setting_is_secret(text_of(option->name), text_of(option->value)) &&
            !check_secret(address, option->value, error))
            return false;
    }
    const char *format = address_option(address, "format");
    if (format && !format_named(format)) return FAIL(error, "format takes csv, tsv, jsonl, lines or raw");
    return check_secret(address, address->password, error);
}

static const char *label_of(Arena *arena, const char *path) {
    const char *shown = redacted(arena, text_of(path)), *rest = strstr(shown, "://") + strlen("://");
    rest += login_length(text_of(rest));
    return arena_string(arena, (Text){shown, (size_t)(rest - shown) + strcspn(rest, "?")});
}

bool address_parse(Address *address, const EndpointSettings *settings, Error *error) {
    const char *path = settings->path;
    *address = (Address){.scheme = scheme_of(path)};
    address->label = label_of(&address->arena, path);
    if (path_is_broker(path))
        FOR_EACH(setting, settings->client)
            VECTOR_PUSH(&address->arena, &address->options,
                        (ForeignSetting){arena_format(&address->arena, "%s", setting->name), setting->value});
    if (address->scheme == SCHEME_COUNT)
        error_format(error,
                     "%.*s:// is not supported; use a file, -, tcp://, tcp-listen://, udp://, nats:// or kafka://",
                     (int)strcspn(path, ":"), path);
    else if (read_parts(address, path, error) && check_parts(address, error))
        return true;
    return FAIL(error, "cannot open %s: %s", address->label, error->message);
}

Format path_format(const char *path) {
    if (!path || !path_is_address(path)) return FORMAT_AUTOMATIC;
    Address address;
    bool parsed = address_parse(&address, &(EndpointSettings){.path = path}, &(Error){0});
    Format format = parsed ? format_named(address_option(&address, "format")) : FORMAT_AUTOMATIC;
    arena_free(&address.arena);
    return format;
}

bool partitions_race(const EndpointSettings *settings) {
    if (!settings->path || !path_has_partitions(settings->path) || settings->first) return false;
    Address address;
    address_parse(&address, settings, &(Error){0});
    const char *bound = address_option(&address, "scan.bounded.mode");
    bool races = !bound || strcmp(bound, "latest-offset") != 0;
    arena_free(&address.arena);
    return races;
}

// The longest hidden text that stands whole at `at`. A short one inside a longer word gives nothing away.
static size_t hidden_length(const Address *address, const char *start, const char *at) {
    size_t longest = 0;
    if (at > start && isalnum((unsigned char)at[-1])) return 0;
    FOR_EACH(text, address->hidden) {
        size_t length = strlen(*text);
        if (length > longest && begins_with(at, *text) && !isalnum((unsigned char)at[length])) longest = length;
    }
    return longest;
}

void address_scrub(const Address *address, Error *text) {
    Buffer out = {0};
    for (const char *at = text->message; *at;) {
        size_t length = hidden_length(address, text->message, at);
        buffer_append(&out, length ? text_of(SECRET_MASK) : (Text){at, 1});
        at += length ? length : 1;
    }
    error_format(text, "%s", buffer_string(&out));
    buffer_free(&out);
}
