// Pushes rows to a query from C, and prints its results as they come.
//
//     cc averages.c $(pkg-config --cflags --libs hirundo) -o averages && ./averages saved
#include <hirundo.h>

#include <stdio.h>

static const char query[] =
    "CREATE STREAM readings (second BIGINT, sensor TEXT, degrees DOUBLE, WATERMARK FOR second AS second);"
    "SELECT window_start, sensor, AVG(degrees) AS degrees"
    " FROM TUMBLE(readings, second, INTERVAL '1' MINUTE) GROUP BY window_start, sensor";

static void complain(void *data, HirundoMessageKind kind, const char *text) {
    (void)data, (void)kind;
    fprintf(stderr, "%s\n", text);
}

static bool show(void *file, const char *bytes, size_t length) { return fwrite(bytes, 1, length, file) == length; }

static HirundoStatus feed(HirundoJob *job, bool saves) {
    HirundoStatus status = HIRUNDO_OK;
    for (int second = 0; second < 180 && status == HIRUNDO_OK; second += 10) {
        char row[64];
        int length = snprintf(row, sizeof row, "%d,kitchen,%d\n", second, 18 + second / 30);
        status = hirundo_push(job, "readings", row, (size_t)length);
        // After a crash, a run with the same folder would need only the rows from here on.
        if (status == HIRUNDO_OK && saves && second == 90) status = hirundo_checkpoint(job);
    }
    return status;
}

int main(int count, char **words) {
    HirundoJob *job = hirundo_job_create(complain, NULL);
    if (!job) return 1;
    hirundo_set_checkpoint_folder(job, count > 1 ? words[1] : NULL);
    HirundoStatus status = hirundo_load_sql(job, query);
    if (status == HIRUNDO_OK) status = hirundo_push_input(job, "readings");
    if (status == HIRUNDO_OK) status = hirundo_receive_output(job, NULL, show, stdout);
    if (status == HIRUNDO_OK) status = hirundo_start(job);
    if (status == HIRUNDO_OK) status = feed(job, count > 1);
    if (status == HIRUNDO_OK) status = hirundo_finish(job);
    hirundo_job_free(job);
    return (int)status;
}
