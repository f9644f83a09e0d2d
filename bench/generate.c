// Seeded input for the demo and the benchmarks: generate KIND ROWS > FILE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ADS = 1000 };

typedef struct Generator {
    long row;
    uint64_t seed;
    int64_t milliseconds; // Since 1970.
    double phase;         // Of the radio's carrier, in turns.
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

static void print_word(unsigned number, char first_letter) {
    for (number += 26; number > 0; number /= 26) putchar(first_letter + (int)(number % 26));
}

static void print_trade(Generator *generator) {
    unsigned symbol = skewed(generator, 2000), cents = 1000 + symbol * 37 % 40000 + below(generator, 200);
    generator->milliseconds += below(generator, 10);
    print_time(generator);
    printf(".%03d,", (int)(generator->milliseconds % 1000));
    print_word(symbol, 'A');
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

// A line of an Apache access log.
static void print_request(Generator *generator) {
    static const int statuses[] = {200, 200, 200, 200, 200, 200, 304, 301, 404, 500};
    static const char *const agents[] = {
        "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0",
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko)", "curl/8.5.0"};
    unsigned host = skewed(generator, 60000);
    generator->milliseconds += below(generator, 20);
    char stamp[40];
    time_t seconds = generator->milliseconds / 1000;
    strftime(stamp, sizeof stamp, "%d/%b/%Y:%H:%M:%S +0000", gmtime(&seconds));
    printf("10.0.%u.%u - - [%s] \"%s /", host >> 8, host & 255, stamp, below(generator, 8) ? "GET" : "POST");
    print_word(skewed(generator, 5000), 'a');
    printf(".html HTTP/1.1\" %d ", statuses[below(generator, 10)]);
    printf("%u ", 100 + skewed(generator, 90000));
    printf("\"-\" \"%s\"\n", agents[below(generator, 3)]);
}

// A request as a row of CSV. One in eight comes from a crawler, and one in fifty meets an error of the server's.
static void print_visit(Generator *generator) {
    static const char *const sections[] = {"Products", "articles", "api/v2/orders", "users", "static/img", "search"};
    static const char *const agents[] = {
        "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0",
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/122.0.0.0 Safari/537.36",
        "Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
        "Mozilla/5.0 (compatible; IndexBot/2.1; +https://index.example/about)",
        "Mozilla/5.0 (compatible; ShopSpider/1.4)"};
    unsigned host = skewed(generator, 60000), luck = below(generator, 50);
    generator->milliseconds += below(generator, 20);
    print_time(generator);
    printf(",10.0.%u.%u,%s,", host >> 8, host & 255, below(generator, 8) ? "GET" : "POST");
    printf("/%s/", sections[below(generator, 6)]);
    printf("%u?ref=", skewed(generator, 100000));
    print_word(skewed(generator, 5000), 'a');
    if (below(generator, 3) == 0) printf("&page=%u", 1 + skewed(generator, 40));
    printf(",%d,%u,", luck == 0 ? 503 : luck < 5 ? 404 : 200, 100 + skewed(generator, 90000));
    puts(agents[below(generator, 8) ? below(generator, 3) : 3 + below(generator, 2)]);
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

// Five to twenty-four words, one in twelve of them a hashtag.
static void print_post(Generator *generator) {
    for (unsigned words = 5 + below(generator, 20); words > 0; words--) {
        if (below(generator, 12) == 0) putchar('#');
        print_word(skewed(generator, 50000), 'a');
        putchar(words > 1 ? ' ' : '\n');
    }
}

static void print_event(Generator *generator) {
    static const char *const media[] = {"banner", "modal", "search", "mail", "mobile"};
    static const char *const actions[] = {"view", "click", "purchase"};
    generator->milliseconds += below(generator, 2);
    printf("{\"user_id\":\"u%08x\",", below(generator, 1U << 30));
    printf("\"page_id\":\"p%08x\",", below(generator, 1U << 30));
    printf("\"ad_id\":%u,", below(generator, ADS));
    printf("\"ad_type\":\"%s\",", media[below(generator, 5)]);
    printf("\"event_type\":\"%s\",\"ts\":\"", actions[below(generator, 3)]);
    print_time(generator);
    printf(".%03d\"}\n", (int)(generator->milliseconds % 1000));
}

// Trades and quotes, with the time in milliseconds.
static void print_tick(Generator *generator, unsigned symbol) {
    unsigned cents = 1000 + symbol * 37 % 40000 + below(generator, 200);
    printf("%lld,", (long long)generator->milliseconds);
    print_word(symbol, 'A');
    printf(",%s,%u.%02u,", below(generator, 2) ? "trade" : "quote", cents / 100, cents % 100);
    printf("%u\n", 1 + skewed(generator, 5000));
}

// A few hundred a second, spread evenly over the symbols.
static void print_calm_tick(Generator *generator) {
    generator->milliseconds += below(generator, 6);
    print_tick(generator, below(generator, 2000));
}

// Fifty times as many, and mostly of a few symbols.
static void print_rushed_tick(Generator *generator) {
    generator->milliseconds += below(generator, 20) == 0;
    print_tick(generator, skewed(generator, 2000));
}

// Text as a spreadsheet saves it: in quotes, often with commas, and now and then with quotes or a line end.
static void print_review(Generator *generator) {
    printf("%ld,\"", generator->row);
    print_word(skewed(generator, 500), 'A');
    printf(", Inc.\",%u,\"", 1 + below(generator, 5));
    for (unsigned words = 3 + below(generator, 12); words > 0; words--) {
        unsigned luck = below(generator, 100);
        print_word(skewed(generator, 50000), 'a');
        fputs(words == 1 ? "\"\n" : luck == 0 ? "\n" : luck < 3 ? " \"\"so\"\" " : luck < 20 ? ", " : " ", stdout);
    }
}

static void print_payment(Generator *generator) {
    printf("u%07u,", below(generator, 1000000));
    printf("%u\n", 1 + skewed(generator, 50000));
}

// A hundred a second.
static void print_order(Generator *generator) {
    printf("%ld,%ld,%u\n", 1709285400 + generator->row / 100, generator->row, 1 + skewed(generator, 50000));
}

// Each is of an order from the last hundred seconds.
static void print_shipment(Generator *generator) {
    printf("%ld,%ld,", 1709285400 + generator->row / 100, generator->row - below(generator, 10000));
    printf("depot%u\n", below(generator, 20));
}

static void print_ad(Generator *generator) { printf("%ld,c%ld\n", generator->row, generator->row / 10); }

static const struct {
    const char *name, *header;
    void (*print_row)(Generator *);
} kinds[] = {
    {"trades", "ts,symbol,kind,price,volume\n", print_trade},
    {"calm", "", print_calm_tick},
    {"rush", "", print_rushed_tick},
    {"stamps", "", print_stamp},
    {"posts", "", print_post},
    {"events", "", print_event},
    {"ads", "ad_id,campaign\n", print_ad},
    {"access", "", print_request},
    {"requests", "ts,host,method,url,status,bytes,agent\n", print_visit},
    {"radio", "", print_sample},
    {"reviews", "id,maker,stars,comment\n", print_review},
    {"payments", "account,cents\n", print_payment},
    {"orders", "second,id,cents\n", print_order},
    {"shipments", "second,id,depot\n", print_shipment},
};

int main(int count, char **arguments) {
    char *end = NULL;
    long rows = count == 3 ? strtol(arguments[2], &end, 10) : -1;
    for (size_t i = 0; rows >= 0 && !*end && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(arguments[1], kinds[i].name) != 0) continue;
        Generator generator = {.seed = 1, .milliseconds = 1709285400000}; // 2024-03-01 09:30 UTC
        fputs(kinds[i].header, stdout);
        for (; generator.row < rows; generator.row++) kinds[i].print_row(&generator);
        return fflush(stdout) != 0;
    }
    fputs("usage: generate KIND ROWS, where the kinds are:", stderr);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) fprintf(stderr, " %s", kinds[i].name);
    fputc('\n', stderr);
    return 2;
}
