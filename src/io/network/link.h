// What every network input and output has: its address, one descriptor on which to wait for anything, and the back-off
// after a lost connection. Times are those of clock_microseconds.
#ifndef IO_NETWORK_LINK_H
#define IO_NETWORK_LINK_H

#include "io/connector.h"
#include "io/network/address.h"
#include "support/clock.h"

#define MILLISECONDS(count) ((int64_t)(count)*1000)
#define SECONDS(count) MILLISECONDS((count)*1000)
// How long a server may take to answer.
#define ANSWER_TIME SECONDS(20)

typedef struct Link {
    Address address;
    Direction direction;
    const Attendant *attendant;
    int events;      // Readable when the bell has rung, the alarm has gone off, or a watched descriptor is readable.
    int bell, alarm; // An eventfd and a timerfd.
    bool lost;
    int64_t pause, retry_at, warned_at;
    int64_t stuck_since; // When an output was first found waiting after an interrupt; or zero.
} Link;

// How one attempt to reach the other side went. The last two have set the message, to a cause alone.
typedef enum Contact { CONTACT_MADE, CONTACT_LOST, CONTACT_REFUSED } Contact;

// It must be closed even if this fails.
bool link_open(Link *link, const EndpointSettings *settings, Direction direction, Error *error);
void link_close(Link *link);
// Puts "cannot read ADDRESS: " or the like before the cause in `error`, and hides its secrets. Always false.
bool link_blame(const Link *link, Error *error);
bool link_is_interrupted(const Link *link);

void link_watch(const Link *link, int descriptor);
void link_ignore(const Link *link, int descriptor);
// Safe from any thread.
void link_ring(const Link *link);
void link_set_alarm(const Link *link, int64_t time);
// Comes before looking for news, so that none is missed.
void link_silence(const Link *link);
// Sleeps until that time at most, a new interrupt, or the poll events on the descriptor. True if those came.
bool link_await(const Link *link, int descriptor, short events, int64_t time);

// Warns of the loss, though not too often, and sets the alarm for the next attempt, later each time.
void link_lose(Link *link, const char *cause);
// Does nothing unless it was lost.
void link_regain(Link *link);
bool link_retry_is_due(const Link *link);
// For an output that is waiting: true, with a cause, once an interrupt has come and nothing has moved for a while.
bool link_gives_up(Link *link, Error *error);
void link_note_progress(Link *link);

#endif
