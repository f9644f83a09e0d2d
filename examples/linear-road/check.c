// Linear Road's rules (see README.md), one second at a time, in plain C that owes nothing to Hirundo.
// Reads reports.csv and history.csv, and writes expected-tolls.csv, -alerts.csv, -balances.csv and -spending.csv.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE, TIME, VID, SPEED, XWAY, LANE, DIR, SEG, POS, QID, DAY = 14, COLUMNS };
enum { POSITION_REPORT = 0, BALANCE_QUERY = 2, SPENDING_QUERY = 3 };
enum { ENTRY_LANE = 0, EXIT_LANE = 4, XWAYS = 100, SEGMENTS = 100, PERIOD = 30, MINUTES_KEPT = 6, ZONE = 4 };

typedef struct Row {
    int at[COLUMNS];
} Row;

typedef struct Rows {
    Row *items;
    size_t count, capacity;
} Rows;

typedef struct Car {
    bool seen;
    Row last;
    int repeats; // Reports in a row from the place of the last.
    long quote, balance;
} Car;

typedef struct Minute {
    long cars, readings, speeds;
} Minute;

typedef struct Segment {
    Minute minutes[MINUTES_KEPT];
    bool has_accident; // When the present minute began.
} Segment;

typedef struct Spent {
    int vid, day, xway, toll;
} Spent;

static Segment segments[XWAYS][2][SEGMENTS];
static Car *cars;
static size_t car_count;
static Spent *history;
static size_t history_count;
static FILE *tolls, *alerts, *balances, *spending;

static void *checked(void *memory, const char *what) {
    if (memory) return memory;
    perror(what);
    exit(1);
}

static Car *car_of(const Row *row) {
    size_t vid = (size_t)row->at[VID];
    if (vid >= car_count) {
        cars = checked(realloc(cars, (2 * vid + 1) * sizeof *cars), "check");
        memset(cars + car_count, 0, (2 * vid + 1 - car_count) * sizeof *cars);
        car_count = 2 * vid + 1;
    }
    return &cars[vid];
}

static Segment *segment_of(const Row *row) { return &segments[row->at[XWAY]][row->at[DIR]][row->at[SEG]]; }

static bool same_place(const Row *one, const Row *other) {
    return segment_of(one) == segment_of(other) && one->at[LANE] == other->at[LANE] && one->at[POS] == other->at[POS];
}

static bool is_stopped(const Car *car, int time) {
    int lane = car->last.at[LANE];
    return car->repeats >= 4 && time - car->last.at[TIME] <= PERIOD && lane != ENTRY_LANE && lane != EXIT_LANE;
}

static void begin_minute(int minute) {
    for (int i = 0; i < XWAYS * 2 * SEGMENTS; i++) {
        Segment *segment = &segments[i / (2 * SEGMENTS)][i / SEGMENTS % 2][i % SEGMENTS];
        segment->minutes[minute % MINUTES_KEPT] = (Minute){0};
        segment->has_accident = false;
    }
    for (size_t one = 0; one < car_count; one++) {
        if (!is_stopped(&cars[one], 60 * minute)) continue;
        for (size_t other = 0; other < one; other++)
            if (is_stopped(&cars[other], 60 * minute) && same_place(&cars[one].last, &cars[other].last))
                segment_of(&cars[one].last)->has_accident = true;
    }
}

static long average_speed(const Segment *segment, int minute) {
    long readings = 0, speeds = 0;
    for (int earlier = minute - 1; earlier >= 0 && earlier >= minute - 5; earlier--) {
        readings += segment->minutes[earlier % MINUTES_KEPT].readings;
        speeds += segment->minutes[earlier % MINUTES_KEPT].speeds;
    }
    return readings ? (2 * speeds + readings) / (2 * readings) : 0;
}

// The nearest segment with an accident, of the car's own and the next four; or -1.
static int accident_ahead(const Row *row) {
    for (int distance = 0; distance <= ZONE; distance++) {
        int seg = row->at[SEG] + (row->at[DIR] ? -distance : distance);
        if (seg >= 0 && seg < SEGMENTS && segments[row->at[XWAY]][row->at[DIR]][seg].has_accident) return seg;
    }
    return -1;
}

static long quote(const Row *row) {
    const Segment *segment = segment_of(row);
    int minute = row->at[TIME] / 60, accident = accident_ahead(row);
    long speed = average_speed(segment, minute);
    long excess = (minute ? segment->minutes[(minute - 1) % MINUTES_KEPT].cars : 0) - 50;
    long toll = excess > 0 && speed < 40 && accident < 0 ? 2 * excess * excess : 0;
    fprintf(tolls, "%d,%d,%ld,%ld\n", row->at[TIME], row->at[VID], speed, toll);
    if (accident >= 0)
        fprintf(alerts, "%d,%d,%d,%d,%d\n", row->at[TIME], row->at[VID], row->at[XWAY], row->at[DIR], accident);
    return toll;
}

static void take_position(const Row *row) {
    Car *car = car_of(row);
    bool continues = car->seen && car->last.at[TIME] == row->at[TIME] - PERIOD;
    bool stays = continues && segment_of(&car->last) == segment_of(row);
    if (continues && !stays) car->balance += car->quote;
    if (!stays && row->at[LANE] != EXIT_LANE) car->quote = quote(row);

    Minute *minute = &segment_of(row)->minutes[row->at[TIME] / 60 % MINUTES_KEPT];
    minute->cars += !stays || car->last.at[TIME] / 60 != row->at[TIME] / 60;
    minute->readings++;
    minute->speeds += row->at[SPEED];
    car->repeats = continues && same_place(&car->last, row) ? car->repeats + 1 : 1;
    car->last = *row;
    car->seen = true;
}

static int compare_spent(const void *left, const void *right) {
    const Spent *one = left, *other = right;
    return one->vid != other->vid   ? one->vid - other->vid
           : one->day != other->day ? one->day - other->day
                                    : one->xway - other->xway;
}

static void take_row(const Row *row) {
    if (row->at[TYPE] == POSITION_REPORT) take_position(row);
    if (row->at[TYPE] == BALANCE_QUERY)
        fprintf(balances, "%d,%d,%ld\n", row->at[TIME], row->at[QID], car_of(row)->balance);
    if (row->at[TYPE] != SPENDING_QUERY) return;
    Spent wanted = {row->at[VID], row->at[DAY], row->at[XWAY], 0};
    const Spent *found = bsearch(&wanted, history, history_count, sizeof wanted, compare_spent);
    fprintf(spending, "%d,%d,%d\n", row->at[TIME], row->at[QID], found ? found->toll : 0);
}

// Positions by vehicle, and then queries by number.
static int compare_rows(const void *left, const void *right) {
    const Row *one = left, *other = right;
    return one->at[QID] != other->at[QID] ? one->at[QID] - other->at[QID] : one->at[VID] - other->at[VID];
}

static void take_second(Rows *rows) {
    static int minute;
    if (!rows->count) return;
    while (minute < rows->items[0].at[TIME] / 60) begin_minute(++minute);
    qsort(rows->items, rows->count, sizeof(Row), compare_rows);
    for (size_t i = 0; i < rows->count; i++) take_row(&rows->items[i]);
    rows->count = 0;
}

static bool read_row(FILE *file, int columns, Row *row) {
    char line[256], *at = line;
    if (!fgets(line, sizeof line, file)) return false;
    for (int i = 0; i < columns; i++, at++) row->at[i] = (int)strtol(at, &at, 10);
    return true;
}

static void read_history(void) {
    FILE *file = checked(fopen("history.csv", "r"), "history.csv");
    size_t capacity = 1024;
    history = checked(malloc(capacity * sizeof *history), "check");
    for (Row row; read_row(file, 4, &row);) {
        if (history_count == capacity) history = checked(realloc(history, (capacity *= 2) * sizeof *history), "check");
        history[history_count++] = (Spent){row.at[0], row.at[1], row.at[2], row.at[3]};
    }
    fclose(file);
    qsort(history, history_count, sizeof *history, compare_spent);
}

static void read_reports(void) {
    FILE *file = checked(fopen("reports.csv", "r"), "reports.csv");
    Rows second = {0};
    for (Row row; read_row(file, COLUMNS, &row);) {
        if (second.count && second.items[0].at[TIME] != row.at[TIME]) take_second(&second);
        if (second.count == second.capacity) {
            second.capacity = 2 * second.capacity + 64;
            second.items = checked(realloc(second.items, second.capacity * sizeof row), "check");
        }
        second.items[second.count++] = row;
    }
    take_second(&second);
    free(second.items);
    fclose(file);
}

static FILE *begin_output(const char *path, const char *header) {
    FILE *file = checked(fopen(path, "w"), path);
    fprintf(file, "%s\n", header);
    return file;
}

int main(void) {
    tolls = begin_output("expected-tolls.csv", "time,vid,lav,toll");
    alerts = begin_output("expected-alerts.csv", "time,vid,xway,dir,seg");
    balances = begin_output("expected-balances.csv", "time,qid,balance");
    spending = begin_output("expected-spending.csv", "time,qid,toll");
    read_history();
    read_reports();
    return fclose(tolls) || fclose(alerts) || fclose(balances) || fclose(spending);
}
