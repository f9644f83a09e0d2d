// From a NATS address to the library's options.
#include "io/network/nats_client.h"

#include "support/diagnostics.h"

#include <string.h>

// Connecting blocks, and an interrupt waits for it. Two pings without an answer mean that the server has gone.
enum { CONNECT_MILLISECONDS = 3000, PING_MILLISECONDS = 20000 };

typedef enum Property { USER, PASSWORD, TOKEN, CREDENTIALS, TLS, AUTHORITY, CERTIFICATE, KEY, PROPERTY_COUNT } Property;

static const char *const property_names[PROPERTY_COUNT] = {
    "properties.user", "properties.password", "properties.token",    "properties.credentials",
    "properties.tls",  "properties.tls.ca",   "properties.tls.cert", "properties.tls.key",
};

bool nats_check(const Nats *nats, natsStatus status, Error *error) {
    if (status == NATS_OK) return true;
    natsStatus last = NATS_OK;
    const char *text = nats->call.nats_GetLastError(&last), *words = text ? strstr(text, "): ") : NULL;
    // The text begins with a place in the library's source.
    return FAIL(error, "%s", last == status && words && words[3] ? words + 3 : nats->call.natsStatus_GetText(status));
}

static bool read_properties(const Address *address, const char **values, Error *error) {
    FOR_EACH(option, address->options) {
        Suggestion suggestion = {.wanted = option->name};
        Property property = USER;
        for (; property < PROPERTY_COUNT && strcmp(option->name, property_names[property]) != 0; property++)
            suggestion_offer(&suggestion, property_names[property]);
        if (property < PROPERTY_COUNT)
            values[property] = option->value;
        else if (strncmp(option->name, "properties.", strlen("properties.")) == 0)
            return suggestion.best
                       ? FAIL(error, "there is no option %s; did you mean %s?", option->name, suggestion.best)
                       : FAIL(error,
                              "there is no option %s; the properties are user, password, token, "
                              "credentials, tls, tls.ca, tls.cert and tls.key",
                              option->name);
    }
    if (address->user) values[USER] = address->user;
    if (address->password) values[address->user ? PASSWORD : TOKEN] = address->password;
    return !values[TLS] || strcmp(values[TLS], "true") == 0 || strcmp(values[TLS], "false") == 0 ||
           FAIL(error, "properties.tls takes true or false");
}

static bool set_servers(Nats *nats, Error *error) {
    Address *address = &nats->link->address;
    StringList servers = {0};
    for (const char *host = address->hosts; *host;) {
        size_t length = strcspn(host, ",");
        const char *server = arena_format(&address->arena, "nats://%.*s", (int)length, host);
        if (length) VECTOR_PUSH(&address->arena, &servers, server);
        host += length + (host[length] == ',');
    }
    if (!servers.count || !*address->name || strpbrk(address->name, " \t\r\n"))
        return FAIL(error, "expected nats://HOST:PORT/SUBJECT");
    if (nats->link->direction == DIRECTION_OUT && strpbrk(address->name, "*>"))
        return FAIL(error, "an output's subject cannot have a wildcard");
    return nats_check(nats, nats->call.natsOptions_SetServers(nats->options, servers.items, (int)servers.count), error);
}

static natsStatus set_security(const Nats *nats, const char *const *values) {
    natsOptions *options = nats->options;
    natsStatus status = NATS_OK;
    if (values[USER]) status = nats->call.natsOptions_SetUserInfo(options, values[USER], values[PASSWORD]);
    if (!status && values[TOKEN]) status = nats->call.natsOptions_SetToken(options, values[TOKEN]);
    if (!status && values[CREDENTIALS])
        status = nats->call.natsOptions_SetUserCredentialsFromFiles(options, values[CREDENTIALS], NULL);
    if (!status && (values[TLS] ? strcmp(values[TLS], "true") == 0 : values[AUTHORITY] || values[CERTIFICATE]))
        status = nats->call.natsOptions_SetSecure(options, true);
    if (!status && values[AUTHORITY])
        status = nats->call.natsOptions_LoadCATrustedCertificates(options, values[AUTHORITY]);
    if (!status && values[CERTIFICATE])
        status = nats->call.natsOptions_LoadCertificatesChain(options, values[CERTIFICATE],
                                                              values[KEY] ? values[KEY] : values[CERTIFICATE]);
    return status;
}

// The library's own would print. What matters of these errors is found by asking the connection.
static void ignore_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *data) {
    (void)connection, (void)subscription, (void)status, (void)data;
}

bool nats_set_options(Nats *nats, Error *error) {
    const char *values[PROPERTY_COUNT] = {0};
    if (!read_properties(&nats->link->address, values, error) ||
        !nats_check(nats, nats->call.natsOptions_Create(&nats->options), error) || !set_servers(nats, error))
        return false;
    nats->call.natsOptions_SetName(nats->options, "hirundo");
    nats->call.natsOptions_SetAllowReconnect(nats->options, false);
    nats->call.natsOptions_SetTimeout(nats->options, CONNECT_MILLISECONDS);
    nats->call.natsOptions_SetPingInterval(nats->options, PING_MILLISECONDS);
    nats->call.natsOptions_SetErrorHandler(nats->options, ignore_error, NULL);
    return nats_check(nats, set_security(nats, values), error);
}
