// Network addresses, which docs/connectors.md describes:
//
//     address := scheme "://" [(user ":" password | token) "@"] hosts ["/" name] ["?" option {"&" option}]
//
// ${NAME} stays in an address until a connection is opened, so that nothing before then can give its value away.
#ifndef IO_NETWORK_ADDRESS_H
#define IO_NETWORK_ADDRESS_H

#include "runtime/endpoint.h"

typedef enum Scheme { SCHEME_TCP, SCHEME_TCP_LISTEN, SCHEME_UDP, SCHEME_NATS, SCHEME_KAFKA, SCHEME_COUNT } Scheme;

typedef struct Address {
    Arena arena;
    Scheme scheme;
    const char *label;           // As written, less its secrets and options. Messages show nothing else of it.
    const char *user, *password; // A token is a password with no user. Either may be NULL.
    const char *hosts;
    const char *name;    // The topic or subject; empty if there is none.
    SettingList options; // The program's, and then the address's own.
    StringList hidden;   // Secrets, and what came from the environment.
} Address;

// Whether the path has the form SCHEME://...
bool path_is_address(const char *path);
bool path_is_broker(const char *path);
bool path_has_partitions(const char *path);
// What a program should hold, given a path as written and with the environment in it.
const char *path_to_keep(Arena *arena, const char *written, const char *expanded);
// Whether an input has partitions, and reads on as they grow.
bool partitions_race(const EndpointSettings *settings);
// What the option `format` of an address names; else FORMAT_AUTOMATIC.
Format path_format(const char *path);

// Why no broker takes a setting of this name, or NULL.
const char *client_setting_obstacle(Arena *arena, const char *name);
// Takes every setting of this name out of the list, and gives the last one's value, or NULL.
const char *client_setting_remove(SettingList *settings, const char *name);

// The caller frees the arena, even after a failure.
bool address_parse(Address *address, const EndpointSettings *settings, Error *error);
// The last option of this name, or NULL.
const char *address_option(const Address *address, const char *name);
// Replaces whatever is hidden in a text that came from a library or a server.
void address_scrub(const Address *address, Error *text);

#endif
