#include "io/network/link.h"

#include "runtime/feed.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define PAUSE_MIN MILLISECONDS(100)
#define PAUSE_MAX SECONDS(5)
#define WARNING_INTERVAL SECONDS(30)
// How long an interrupted run waits for an output that is lost, and for one that is only slow.
#define LOST_GRACE SECONDS(1)
#define SLOW_GRACE SECONDS(10)
// Once raised an interrupt no longer wakes anyone, so the time is watched in steps.
#define GRACE_STEP MILLISECONDS(100)

bool link_open(Link *link, const EndpointSettings *settings, Direction direction, Error *error) {
    *link = (Link){.direction = direction, .attendant = settings->attendant, .events = -1, .bell = -1, .alarm = -1};
    if (!address_parse(&link->address, settings, error)) return false;
    link->events = epoll_create1(EPOLL_CLOEXEC);
    link->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    link->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (link->events < 0 || link->bell < 0 || link->alarm < 0)
        return FAIL(error, "cannot open %s: %s", link->address.label, strerror(errno));
    link_watch(link, link->bell);
    link_watch(link, link->alarm);
    return true;
}

void link_close(Link *link) {
    const int descriptors[] = {link->events, link->bell, link->alarm};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0) close(descriptors[i]);
    arena_free(&link->address.arena);
}

bool link_blame(const Link *link, Error *error) {
    address_scrub(&link->address, error);
    return FAIL(error, "cannot %s %s: %s", link->direction == DIRECTION_IN ? "read" : "write", link->address.label,
                error->message);
}

static Interrupt *interrupt_of(const Link *link) { return link->attendant ? link->attendant->interrupt : NULL; }

bool link_is_interrupted(const Link *link) { return interrupt_is_raised(interrupt_of(link)); }

void link_watch(const Link *link, int descriptor) {
    epoll_ctl(link->events, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN});
}

void link_ignore(const Link *link, int descriptor) { epoll_ctl(link->events, EPOLL_CTL_DEL, descriptor, NULL); }

void link_ring(const Link *link) { eventfd_write(link->bell, 1); }

void link_set_alarm(const Link *link, int64_t time) {
    struct itimerspec setting = {.it_value = {.tv_sec = time / SECONDS(1), .tv_nsec = time % SECONDS(1) * 1000}};
    timerfd_settime(link->alarm, TFD_TIMER_ABSTIME, &setting, NULL);
}

void link_silence(const Link *link) {
    eventfd_t count;
    eventfd_read(link->bell, &count);
    eventfd_read(link->alarm, &count);
}

bool link_await(const Link *link, int descriptor, short events, int64_t time) {
    bool interrupted = link_is_interrupted(link);
    struct pollfd waits[] = {{.fd = descriptor, .events = events},
                             {.fd = interrupted ? -1 : interrupt_descriptor(interrupt_of(link)), .events = POLLIN}};
    int64_t wait = time - clock_microseconds(), longest = interrupted ? GRACE_STEP : SECONDS(3600);
    wait = wait < 0 ? 0 : wait < longest ? wait : longest;
    return poll(waits, COUNT_OF(waits), (int)((wait + 999) / 1000)) > 0 && waits[0].revents;
}

void link_lose(Link *link, const char *cause) {
    int64_t now = clock_microseconds();
    if (!link->lost || now - link->warned_at >= WARNING_INTERVAL) {
        Error shown;
        error_format(&shown, "%s", cause);
        address_scrub(&link->address, &shown);
        attendant_warn(link->attendant, "%s %s (%s); trying again", link->lost ? "still cannot reach" : "lost",
                       link->address.label, shown.message);
        link->warned_at = now;
    }
    // A peer that accepts and hangs up at once does not bring the pause back to its least.
    bool recent = link->lost || now - link->retry_at < PAUSE_MAX;
    link->pause = !recent || !link->pause ? PAUSE_MIN : 2 * link->pause < PAUSE_MAX ? 2 * link->pause : PAUSE_MAX;
    link->lost = true;
    link->retry_at = now + link->pause;
    link_set_alarm(link, link->retry_at);
}

void link_regain(Link *link) {
    if (link->lost) attendant_warn(link->attendant, "reached %s again", link->address.label);
    link->lost = false;
}

bool link_retry_is_due(const Link *link) { return clock_microseconds() >= link->retry_at; }

bool link_gives_up(Link *link, Error *error) {
    if (!link_is_interrupted(link)) return false;
    int64_t now = clock_microseconds();
    if (!link->stuck_since) link->stuck_since = now;
    if (now - link->stuck_since < (link->lost ? LOST_GRACE : SLOW_GRACE)) return false;
    error_format(error, "the run was interrupted while rows were still waiting to be delivered");
    return true;
}

void link_note_progress(Link *link) { link->stuck_since = 0; }
