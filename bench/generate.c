// Seeded input for the demo and the benchmarks: generate trades|stamps|radio ROWS > FILE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Generator {
    uint64_t seed;
    int64_t milliseconds; // Since 1970.
double phase; // Of the radio's carrier, in turns.
} Generator;

static unsigned below(Generator *generator, unsigned limit) {
    generator->seed = generator->seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((generator->seed >> 32) * limit >> 32);
}

// Small values are far more likely than large ones, as with real keys.
static unsigned skewed(Generator *generator, unsigned limit) {
    return below(generator, 1 + below(generator, 1 + below(generator, limit)));
}

static void print_time(const Generator *generator) {
    char text[40];
    time_t seconds = generator->milliseconds / 1000;
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime(&seconds));
    fputs(text, stdout);
}

static void print_trade(Generator *generator) {
    unsigned symbol = skewed(generator, 2000), cents = 1000 + symbol * 37 % 40000 + below(generator, 200);
    generator->milliseconds += below(generator, 10);
    print_time(generator);
    printf(".%03d,", (int)(generator->milliseconds % 1000));
    for (symbol += 26; symbol > 0; symbol /= 26) putchar('A' + (int)(symbol % 26));
    printf(",%s,%u.%02u,", below(generator, 10) < 7 ? "trade" : "quote", cents / 100, cents % 100);
    printf("%u\n", 1 + skewed(generator, 5000));
}

static void print_stamp(Generator *generator) {
    generator->milliseconds += (int64_t)1000 * below(generator, 60);
    if (below(generator, 10) == 0) {
        fputs("unknown", stdout);
    } else {
        print_time(generator);
    }
    putchar('\n');
}

// A carrier, nearly a sine, whose frequency rises and falls, with a little noise; as 32-bit floats.
static void print_sample(Generator *generator) {
    double sweep = (double)llabs(generator->milliseconds++ % 2000 - 1000) / 1000;
    generator->phase += 0.06 + 0.06 * sweep;
    if (generator->phase >= 0.5) generator->phase -= 1;
    double size = generator->phase < 0 ? -generator->phase : generator->phase;
    float sample = (float)(8 * generator->phase * (1 - 2 * size) + below(generator, 1000) * 1e-4);
    fwrite(&sample, sizeof sample, 1, stdout);
}

int main(int count, char **arguments) {
    char *end = NULL;
    long rows = count == 3 ? strtol(arguments[2], &end, 10) : -1;
    void (*print_row)(Generator *) = NULL;
    if (rows >= 0 && strcmp(arguments[1], "trades") == 0) print_row = print_trade;
    if (rows >= 0 && strcmp(arguments[1], "stamps") == 0) print_row = print_stamp;
    if (rows >= 0 && strcmp(arguments[1], "radio") == 0) print_row = print_sample;
    if (!print_row || *end) {
        fputs("usage: generate trades|stamps|radio ROWS\n", stderr);
        return 2;
    }
    Generator generator = {.seed = 1, .milliseconds = 1709285400000}; // 2024-03-01 09:30 UTC
    if (print_row == print_trade) puts("ts,symbol,kind,price,volume");
    for (long i = 0; i < rows; i++) print_row(&generator);
    return fflush(stdout) != 0;
}
