// The history's SQLite file: finding it, its schema, and statements on it.
//
// Each use is one short transaction, under SQLite's rollback journal. That keeps any number of processes apart, as a
// write-ahead log would, and also works in a read-only folder and over a network. No connection outlives a use, so none
// is open at a fork.
#ifndef TUNE_DATABASE_H
#define TUNE_DATABASE_H

#include "support/arena.h"
#include "support/error.h"

#include <sqlite3.h>

typedef enum Purpose {
    PURPOSE_GLANCE, // Read, and hardly wait for a writer.
    PURPOSE_READ,
    PURPOSE_CHANGE,
    PURPOSE_ADD, // Change, and create the file if need be.
} Purpose;

// After a failure, or where there is no history, statements do nothing and give no rows.
typedef struct Database {
    sqlite3 *connection;
    const char *path;
    bool failed;
    Error *error;
} Database;

// $XDG_STATE_HOME/hirundo/history.db, or the same under ~/.local/state; NULL if there is no such place.
const char *database_path(Arena *arena);
// Whether there is a file with anything in it.
bool database_exists(const char *path);

Database database_begin(const char *path, Purpose purpose, Error *error);
// Commits, unless anything failed, and closes. False if anything failed.
bool database_end(Database *database);

// `types` has a letter for each parameter: t for a text, which outlives the statement, i for an int64_t, and r for a
// double.
sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...);
// Moves to the next row. After the last it frees the statement, and is false.
bool database_next(Database *database, sqlite3_stmt *statement);
// Runs a statement to its end, and gives the first column of its last row, or zero.
int64_t database_finish(Database *database, sqlite3_stmt *statement);
// Never NULL.
const char *column_string(Arena *arena, sqlite3_stmt *statement, int column);

#endif
