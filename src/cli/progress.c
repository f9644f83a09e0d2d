#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_COLUMNS = 24, LINE_BYTES = 160 };
// A run that is over sooner shows nothing.
#define PATIENCE_SECONDS 0.7

// The library makes one call at a time, of this listener and of the one for messages.
static bool drawn, withdrawn;

void progress_erase(void) {
    if (drawn) fputs("\r\033[K", stderr);
    drawn = false;
}

static void print_count(FILE *line, double count) {
    const char *unit = count >= 999.5e6 ? "G" : count >= 999.5e3 ? "M" : count >= 999.5 ? "k" : "";
    double scaled = count / (*unit == 'G' ? 1e9 : *unit == 'M' ? 1e6 : *unit == 'k' ? 1e3 : 1);
    fprintf(line, "%.3g%s", scaled, unit);
}

static void print_time(FILE *line, double seconds) {
    unsigned long whole = (unsigned long)(seconds + 0.5);
    if (whole >= 3600)
        fprintf(line, "%lu:%02lu:%02lu", whole / 3600, whole / 60 % 60, whole % 60);
    else
        fprintf(line, "%lu:%02lu", whole / 60, whole % 60);
}

static void print_progress(FILE *line, const HirundoProgress *progress) {
    bool bounded = progress->bytes_read && progress->bytes_read <= progress->bytes_total;
    double share = bounded ? (double)progress->bytes_read / (double)progress->bytes_total : 0;
    if (bounded) {
        fprintf(line, "%3d%% [", (int)(100 * share));
        for (int i = 0; i < BAR_COLUMNS; i++) fputc(i < (int)(share * BAR_COLUMNS) ? '#' : '.', line);
        fputs("] ", line);
    }
    print_count(line, (double)progress->rows_read);
    fputs(" rows, ", line);
    print_count(line, (double)progress->rows_read / progress->seconds);
    fputs(" a second, ", line);
    print_time(line, bounded ? progress->seconds * (1 - share) / share : progress->seconds);
    fputs(bounded ? " left" : " so far", line);
    if (!bounded && progress->lag_seconds >= 1) fprintf(line, ", up to %.0f s behind", progress->lag_seconds);
    if (!progress->rows_shed) return;
    fputs(", ", line);
    print_count(line, (double)progress->rows_shed);
    fputs(" shed", line);
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

// A line that wrapped could not be erased.
void progress_show(const char *text) {
    if (is_in_background()) return;
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : LINE_BYTES - 1, text);
    drawn = true;
}

static void draw(const HirundoProgress *progress) {
    char text[LINE_BYTES] = "";
    FILE *line = fmemopen(text, sizeof text, "w");
    if (!line) return;
    print_progress(line, progress);
    fclose(line);
    progress_show(text);
}

static void listen_to_progress(void *data, const HirundoProgress *progress) {
    (void)data;
    withdrawn |= progress->event == HIRUNDO_PROGRESS_RESULTS || progress->event == HIRUNDO_PROGRESS_ENDED;
    if (withdrawn)
        progress_erase();
    else if (progress->rows_read && progress->seconds >= PATIENCE_SECONDS)
        draw(progress);
}

bool progress_is_wanted(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void progress_follow(HirundoJob *job) {
    if (progress_is_wanted()) hirundo_set_progress_listener(job, listen_to_progress, NULL);
}
