#include "tune/database.h"

#include "support/files.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { GLANCE_MILLISECONDS = 50, PATIENCE_MILLISECONDS = 10000 };

// "Hiru", by which the file is known for ours.
#define APPLICATION_ID 1214870133
#define SCHEMA_VERSION 1
#define SPELT(number) #number
#define PRAGMA(name, number) "PRAGMA " #name " = " SPELT(number) ";"

// docs/tuning.md says what the columns hold.
static const char schema[] =
    "CREATE TABLE machines (fingerprint TEXT PRIMARY KEY, model TEXT NOT NULL, processors INTEGER NOT NULL,"
    " gibibytes INTEGER NOT NULL);"
    "CREATE TABLE runs (number INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT NOT NULL, hirundo TEXT NOT NULL,"
    " name TEXT NOT NULL, program TEXT NOT NULL, machine TEXT NOT NULL REFERENCES machines, shape TEXT NOT NULL,"
    " schema TEXT NOT NULL, metric TEXT NOT NULL, fixed TEXT NOT NULL, depth INTEGER NOT NULL,"
    " budget INTEGER NOT NULL, ending TEXT NOT NULL, result TEXT NOT NULL);"
    "CREATE INDEX runs_by_program ON runs (program);"
    "CREATE TABLE plans (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    " line TEXT NOT NULL, state TEXT NOT NULL, rank INTEGER NOT NULL, lead REAL NOT NULL, error REAL NOT NULL);"
    "CREATE INDEX plans_by_run ON plans (run);"
    "CREATE TABLE trials (plan INTEGER NOT NULL REFERENCES plans ON DELETE CASCADE, round INTEGER NOT NULL,"
    " outcome TEXT NOT NULL, rows INTEGER NOT NULL, seconds REAL NOT NULL, cpu_seconds REAL NOT NULL,"
    " latency REAL NOT NULL, memory INTEGER NOT NULL);"
    "CREATE INDEX trials_by_plan ON trials (plan);" PRAGMA(application_id, APPLICATION_ID)
        PRAGMA(user_version, SCHEMA_VERSION);

const char *database_path(Arena *arena) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/') return arena_format(arena, "%s/hirundo/history.db", state);
    return home && home[0] == '/' ? arena_format(arena, "%s/.local/state/hirundo/history.db", home) : NULL;
}

bool database_exists(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static bool is_usable(const Database *database) { return database->connection && !database->failed; }

static void fail(Database *database, const char *cause, const char *advice) {
    if (!database->failed)
        error_format(database->error, "cannot use the history %s: %s%s", database->path, cause, advice);
    database->failed = true;
}

static bool check(Database *database, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return true;
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    fail(database, sqlite3_errmsg(database->connection), damaged ? "; delete it to start afresh" : "");
    return false;
}

static void execute(Database *database, const char *sql) {
    if (is_usable(database)) check(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static int64_t ask(Database *database, const char *sql) {
    return database_finish(database, database_query(database, sql, ""));
}

// A tuner that was killed while it made the file leaves it with no tables.
static void check_schema(Database *database, Purpose purpose) {
    if (ask(database, "SELECT count(*) FROM sqlite_master") == 0 && !database->failed) {
        if (purpose == PURPOSE_ADD)
            execute(database, schema);
        else
            database_end(database);
    } else if (ask(database, "PRAGMA application_id") != APPLICATION_ID) {
        fail(database, "it is some other program's database", "");
    } else if (ask(database, "PRAGMA user_version") != SCHEMA_VERSION) {
        fail(database, "it was made by a later version of Hirundo", "");
    }
}

static void make_folder(Database *database) {
    Arena arena = {0};
    Error error;
    struct stat status;
    if (!folder_create(path_beside(&arena, database->path, "."), 0700, &error)) fail(database, error.message, "");
    if (stat(database->path, &status) == 0 && !S_ISREG(status.st_mode)) fail(database, "it is not a file", "");
    arena_free(&arena);
}

// Even a reader asks to write, so that it can undo what a killed writer left; SQLite falls back on reading alone.
Database database_begin(const char *path, Purpose purpose, Error *error) {
    Database database = {.path = path, .error = error};
    if (!path || (purpose != PURPOSE_ADD && !database_exists(path))) return database;
    if (purpose == PURPOSE_ADD) make_folder(&database);
    int flags = SQLITE_OPEN_READWRITE | (purpose == PURPOSE_ADD ? SQLITE_OPEN_CREATE : 0);
    if (database.failed || !check(&database, sqlite3_open_v2(path, &database.connection, flags, NULL))) return database;
    sqlite3_busy_timeout(database.connection, purpose == PURPOSE_GLANCE ? GLANCE_MILLISECONDS : PATIENCE_MILLISECONDS);
    // The file shrinks when runs are deleted, if that is asked for before its first table.
    if (purpose == PURPOSE_ADD && !database_exists(path)) execute(&database, "PRAGMA auto_vacuum = FULL");
    execute(&database, purpose >= PURPOSE_CHANGE ? "PRAGMA foreign_keys = ON; BEGIN IMMEDIATE" : "BEGIN");
    check_schema(&database, purpose);
    return database;
}

bool database_end(Database *database) {
    execute(database, "COMMIT");
    sqlite3_close(database->connection);
    database->connection = NULL;
    return !database->failed;
}

sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = NULL;
    if (!is_usable(database) || !check(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        return NULL;
    va_list arguments;
    va_start(arguments, types);
    for (int place = 1; *types; types++, place++) {
        check(database, *types == 't'
                            ? sqlite3_bind_text(statement, place, va_arg(arguments, const char *), -1, SQLITE_STATIC)
                        : *types == 'i' ? sqlite3_bind_int64(statement, place, va_arg(arguments, int64_t))
                                        : sqlite3_bind_double(statement, place, va_arg(arguments, double)));
    }
    va_end(arguments);
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *statement) {
    int code = statement && !database->failed ? sqlite3_step(statement) : SQLITE_DONE;
    if (code == SQLITE_ROW) return true;
    check(database, code);
    sqlite3_finalize(statement);
    return false;
}

int64_t database_finish(Database *database, sqlite3_stmt *statement) {
    int64_t value = 0;
    while (database_next(database, statement)) value = sqlite3_column_int64(statement, 0);
    return value;
}

const char *column_string(Arena *arena, sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? arena_string(arena, text_of(text)) : "";
}
