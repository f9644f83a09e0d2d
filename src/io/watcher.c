#include "io/watcher.h"

#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <unistd.h>

// The timer's looks take at most one part in IDLE_SHARE of the time.
enum { REST_MICROSECONDS = 250000, IDLE_SHARE = 400, EVENT_BYTES = 16 << 10 };

struct Watcher {
    int both, timer;
    int notices; // Negative if the user has all the instances that the system allows.
};

static bool include(const Watcher *watcher, int descriptor) {
    return epoll_ctl(watcher->both, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

Watcher *watcher_create(Error *error) {
    Watcher *watcher = memory_zeroed(1, sizeof *watcher);
    watcher->both = epoll_create1(EPOLL_CLOEXEC);
    watcher->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    watcher->notices = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    include(watcher, watcher->notices);
    if (include(watcher, watcher->timer)) return watcher;
    error_format(error, "cannot create a timer: %s", strerror(errno));
    watcher_free(watcher);
    return NULL;
}

int watcher_descriptor(const Watcher *watcher) { return watcher->both; }

News watcher_take_news(Watcher *watcher) {
    News news = read(watcher->timer, &(uint64_t){0}, sizeof(uint64_t)) > 0 ? NEWS_OF_NAMES : NEWS_NONE;
    char events[EVENT_BYTES];
    ssize_t length = read(watcher->notices, events, sizeof events);
    for (ssize_t at = 0; at < length;) {
        struct inotify_event event;
        memcpy(&event, events + at, sizeof event);
        if (news != NEWS_OF_NAMES) news = event.mask & (IN_MODIFY | IN_IGNORED) ? NEWS_OF_CONTENTS : NEWS_OF_NAMES;
        at += (ssize_t)(sizeof event + event.len);
    }
    return news;
}

void watcher_rest(Watcher *watcher, int64_t busy_microseconds) {
    int64_t rest =
        busy_microseconds * IDLE_SHARE > REST_MICROSECONDS ? busy_microseconds * IDLE_SHARE : REST_MICROSECONDS;
    timerfd_settime(watcher->timer, 0, &(struct itimerspec){.it_value = {rest / 1000000, rest % 1000000 * 1000}}, NULL);
}

int watcher_add_file(Watcher *watcher, const char *path) {
    int watch = inotify_add_watch(watcher->notices, path, IN_MODIFY);
    return watch < 0 ? 0 : watch;
}

void watcher_remove_file(Watcher *watcher, int watch) {
    if (watch) inotify_rm_watch(watcher->notices, watch);
}

void watcher_add_folder(Watcher *watcher, const char *path) {
    inotify_add_watch(watcher->notices, path, IN_CREATE | IN_MOVED_TO | IN_ONLYDIR);
}

void watcher_free(Watcher *watcher) {
    const int descriptors[] = {watcher->both, watcher->timer, watcher->notices};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0) close(descriptors[i]);
    free(watcher);
}
