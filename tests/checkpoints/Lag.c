// Sends -1 at the start, and then for each row the `n` of the row three before it.
#include "hirundo_udop.h"

typedef struct Lag {
    int64_t held[3];
    size_t rows;
} Lag;

static void send(Udop *udop, int64_t number) {
    udop_set_integer(udop_out(udop, 0, "n"), number);
    udop_submit(udop, 0);
}

static void start(Udop *udop) { send(udop, -1); }

static void row(Udop *udop, unsigned port) {
    (void)port;
    Lag *lag = udop_state(udop);
    int64_t *oldest = &lag->held[lag->rows++ % 3];
    send(udop, *oldest);
    *oldest = udop_integer(udop_in(udop, "n"));
}

static void save(Udop *udop) { udop_save(udop, udop_state(udop), sizeof(Lag)); }

static void load(Udop *udop) { udop_load(udop, udop_state(udop), sizeof(Lag)); }

HIRUNDO_UDOP(Lag, .state_size = sizeof(Lag), .start = start, .row = row, .save = save, .load = load);
