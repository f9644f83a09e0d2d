// Opens the plain sockets of an address. None of them blocks. A failure gives -1, and a cause alone as its message.
#ifndef IO_NETWORK_SOCKETS_H
#define IO_NETWORK_SOCKETS_H

#include "io/network/link.h"

// Checks the form of a link's address, and gives its option keep_open.
bool socket_check(const Link *link, bool *keep_open, Error *error);
// For TCP it also listens.
int socket_bind(const Link *link, Error *error);
// Waits a few seconds at most, and less if interrupted.
int socket_connect(const Link *link, Error *error);
// Gives -1 with an empty message if nobody is waiting.
int socket_accept(int listener, Error *error);

#endif
