// Writes traffic for Linear Road: reports.csv and history.csv. The same arguments give the same bytes.
//     generate SEED MINUTES EXPRESSWAYS MILES
// A car's speed falls with the load on its segment, and behind a stopped car. Every few minutes a car stops, and the
// next to come by usually runs into it. Some cars come back for another trip.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PERIOD = 30, // Seconds between a car's reports.
    MILE = 5280,
    MILES_MAX = 100,
    TRIP_MILES_MAX = 30,
    ENTRY_LANE = 0,
    EXIT_LANE = 4,
    DAYS = 69,
    PARKED_MAX = 4096,
};

typedef struct Car {
    int id, way, direction, lane, position;
    int feet_left;
    int top_speed;
    int stopped; // Reports yet to come from where it stands.
} Car;

typedef struct Cars {
    Car *items;
    size_t count, capacity;
} Cars;

// One direction of an expressway.
typedef struct Road {
    int load[MILES_MAX], capacity[MILES_MAX], blocked[MILES_MAX];
    int next_stop;                  // When a car next stops.
    int wreck_position, wreck_lane; // Of a stopped car that waits to be hit; else the lane is zero.
} Road;

typedef struct Traffic {
    uint64_t seed;
    int ways, miles, time;
    Road *roads;
    Cars due[PERIOD]; // By the second in which they report.
    struct {
        int id, since;
    } parked[PARKED_MAX];
    int cars, queries;
    FILE *out;
} Traffic;

static void *checked(void *memory, const char *what) {
    if (memory) return memory;
    perror(what);
    exit(1);
}

// From `low` to `high`, by SplitMix64.
static int draw(Traffic *traffic, int low, int high) {
    uint64_t bits = traffic->seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return low + (int)((bits ^ bits >> 31) % (uint64_t)(high - low + 1));
}

static int least(int left, int right) { return left < right ? left : right; }
static Road *road_of(const Traffic *traffic, const Car *car) { return &traffic->roads[2 * car->way + car->direction]; }

static void ask(Traffic *traffic, const Car *car) {
    int kind = draw(traffic, 0, 9), time = traffic->time, query = traffic->queries++;
    if (kind < 5) {
        fprintf(traffic->out, "2,%d,%d,-1,-1,-1,-1,-1,-1,%d,-1,-1,-1,-1,-1\n", time, car->id, query);
    } else if (kind < 6) {
        fprintf(traffic->out, "3,%d,%d,-1,%d,-1,-1,-1,-1,%d,-1,-1,-1,-1,%d\n", time, car->id, car->way, query,
                draw(traffic, 1, DAYS));
    } else {
        fprintf(traffic->out, "4,%d,%d,-1,%d,-1,-1,-1,-1,%d,0,%d,1,%d,-1\n", time, car->id, car->way, query,
                traffic->miles - 1, draw(traffic, 1, 1440));
    }
}

static void report(Traffic *traffic, const Car *car, int speed) {
    fprintf(traffic->out, "0,%d,%d,%d,%d,%d,%d,%d,%d,-1,-1,-1,-1,-1,-1\n", traffic->time, car->id, speed, car->way,
            car->lane, car->direction, car->position / MILE, car->position);
    if (draw(traffic, 0, 99) == 0) ask(traffic, car);
}

static int choose_id(Traffic *traffic) {
    int place = draw(traffic, 0, PARKED_MAX - 1), since = traffic->parked[place].since;
    if (!since || traffic->time - since <= 4 * PERIOD) return traffic->cars++;
    traffic->parked[place].since = 0;
    return traffic->parked[place].id;
}

static void enter(Traffic *traffic, int way) {
    Car car = {.way = way, .lane = ENTRY_LANE};
    car.id = choose_id(traffic);
    car.direction = draw(traffic, 0, 1);
    car.position = draw(traffic, 0, traffic->miles * MILE - 1);
    car.top_speed = draw(traffic, 60, 100);
    car.feet_left = least(draw(traffic, MILE, TRIP_MILES_MAX * MILE),
                          car.direction ? car.position : traffic->miles * MILE - 1 - car.position);
    road_of(traffic, &car)->load[car.position / MILE]++;
    report(traffic, &car, draw(traffic, 10, 40));
    Cars *due = &traffic->due[traffic->time % PERIOD];
    if (due->count == due->capacity) {
        due->capacity = 2 * due->capacity + 64;
        due->items = checked(realloc(due->items, due->capacity * sizeof car), "generate");
    }
    due->items[due->count++] = car;
}

static int choose_speed(Traffic *traffic, const Road *road, const Car *car) {
    int segment = car->position / MILE;
    int speed = car->top_speed * road->capacity[segment] / (road->capacity[segment] + road->load[segment]);
    if (road->blocked[segment]) speed = speed * 2 / 3;
    return least(100, speed + draw(traffic, 1, 6));
}

static void stop(Traffic *traffic, Road *road, Car *car) {
    car->stopped = draw(traffic, 2, 20);
    road->blocked[car->position / MILE]++;
}

// Moves a car by so many feet, unless something stops it on the way.
static void move(Traffic *traffic, Road *road, Car *car, int feet) {
    int sign = car->direction ? -1 : 1, to_wreck = sign * (road->wreck_position - car->position);
    bool hits = road->wreck_lane && to_wreck > 0 && to_wreck < feet;
    if (hits) feet = to_wreck;
    road->load[car->position / MILE]--;
    car->position += sign * feet;
    car->feet_left -= feet;
    car->lane = hits ? road->wreck_lane : car->feet_left ? draw(traffic, 1, 3) : EXIT_LANE;
    if (car->lane == EXIT_LANE) return;
    road->load[car->position / MILE]++;
    if (hits) {
        road->wreck_lane = 0;
        stop(traffic, road, car);
    } else if (traffic->time >= road->next_stop) {
        road->next_stop = traffic->time + draw(traffic, 4 * 60, 12 * 60);
        road->wreck_position = car->position;
        road->wreck_lane = draw(traffic, 0, 4) ? car->lane : 0;
        stop(traffic, road, car);
    }
}

// False once the car has left.
static bool drive(Traffic *traffic, Car *car) {
    Road *road = road_of(traffic, car);
    if (car->stopped) {
        if (--car->stopped == 0) road->blocked[car->position / MILE]--;
        report(traffic, car, 0);
        return true;
    }
    int speed = choose_speed(traffic, road, car);
    move(traffic, road, car, least(speed * MILE * PERIOD / 3600, car->feet_left));
    report(traffic, car, speed);
    if (car->lane != EXIT_LANE) return true;
    int place = draw(traffic, 0, PARKED_MAX - 1);
    traffic->parked[place].id = car->id;
    traffic->parked[place].since = traffic->time;
    return false;
}

static void pass_second(Traffic *traffic) {
    Cars *due = &traffic->due[traffic->time % PERIOD];
    size_t staying = 0;
    for (size_t i = 0; i < due->count; i++)
        if (drive(traffic, &due->items[i])) due->items[staying++] = due->items[i];
    due->count = staying;
    for (int way = 0; way < traffic->ways; way++)
        for (int mile = 0; mile < traffic->miles; mile++)
            if (draw(traffic, 0, 99) < 42) enter(traffic, way);
}

// A longer road has longer trips, and so more cars on each mile. Its capacity keeps step.
static void build_roads(Traffic *traffic) {
    traffic->roads = checked(calloc(2 * (size_t)traffic->ways, sizeof(Road)), "generate");
    for (Road *road = traffic->roads; road < traffic->roads + 2 * (size_t)traffic->ways; road++) {
        road->next_stop = draw(traffic, 60, 6 * 60);
        for (int mile = 0; mile < traffic->miles; mile++)
            road->capacity[mile] = least(traffic->miles + 2, TRIP_MILES_MAX) * draw(traffic, 4, 11);
    }
}

// A car drove on about one day in ten.
static void write_history(Traffic *traffic) {
    for (int id = 0; id < traffic->cars; id++) {
        for (int day = draw(traffic, 1, 19); day <= DAYS; day += draw(traffic, 1, 19)) {
            int way = draw(traffic, 0, traffic->ways - 1);
            fprintf(traffic->out, "%d,%d,%d,%d\n", id, day, way, draw(traffic, 1, 99));
        }
    }
}

static void write_reports(Traffic *traffic, int minutes) {
    for (; traffic->time < 60 * minutes; traffic->time++) pass_second(traffic);
}

static int argument(const char *text, long greatest) {
    char *end;
    long value = strtol(text, &end, 10);
    if (!*end && value >= 1 && value <= greatest) return (int)value;
    fprintf(stderr, "generate: %s is not from 1 to %ld\n", text, greatest);
    exit(2);
}

int main(int count, char **arguments) {
    if (count != 5) {
        fputs("usage: generate SEED MINUTES EXPRESSWAYS MILES\n", stderr);
        return 2;
    }
    static Traffic traffic;
    traffic.seed = (uint64_t)argument(arguments[1], INT32_MAX);
    int minutes = argument(arguments[2], 24L * 60);
    traffic.ways = argument(arguments[3], 100);
    traffic.miles = argument(arguments[4], MILES_MAX);
    build_roads(&traffic);

    traffic.out = checked(fopen("reports.csv", "w"), "reports.csv");
    write_reports(&traffic, minutes);
    checked(fclose(traffic.out) == 0 ? &traffic : NULL, "reports.csv");
    traffic.out = checked(fopen("history.csv", "w"), "history.csv");
    write_history(&traffic);
    checked(fclose(traffic.out) == 0 ? &traffic : NULL, "history.csv");
    return 0;
}
