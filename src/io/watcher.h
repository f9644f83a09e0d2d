// Wakes a follower when its files or their folders change, through inotify, and now and then by a timer, for what
// inotify misses: network file systems, new folders, files that are not watched.
#ifndef IO_WATCHER_H
#define IO_WATCHER_H

#include "support/error.h"

typedef struct Watcher Watcher;

typedef enum News { NEWS_NONE, NEWS_OF_CONTENTS, NEWS_OF_NAMES } News;

Watcher *watcher_create(Error *error);
// It is readable while there is news.
int watcher_descriptor(const Watcher *watcher);
// Takes the news, without waiting. The timer's is of names, which includes contents.
News watcher_take_news(Watcher *watcher);
// Sets the timer, by how long the latest look at all names took.
void watcher_rest(Watcher *watcher, int64_t busy_microseconds);
// The watch, or zero if there can be none. It stays with the file through any renaming.
int watcher_add_file(Watcher *watcher, const char *path);
void watcher_remove_file(Watcher *watcher, int watch);
void watcher_add_folder(Watcher *watcher, const char *path);
void watcher_free(Watcher *watcher);

#endif
