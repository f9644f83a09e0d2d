// hirundo-worker, the program that mpirun starts: a rank, or with a socket's name the leader's gateway.
#include "cluster/mpi/gateway.h"
#include "cluster/rank.h"
#include "support/files.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct Service {
    Post *post;
    Rank *rank;
    bool dismissed;
} Service;

// Open MPI's daemon on a host that is cut off would try for many minutes to report this process's end.
static void end_daemon(void) {
    Arena arena = {0};
    Text name;
    pid_t parent = getppid();
    if (file_read(&arena, arena_format(&arena, "/proc/%d/comm", (int)parent), &name, &(Error){0}) &&
        (text_is(name, "orted\n") || text_is(name, "prted\n")))
        kill(parent, SIGKILL);
    arena_free(&arena);
}

static void note_silence(const Service *service, uint32_t peer) {
    if (peer == service->post->leader) {
        end_daemon();
        _exit(EXIT_FAILURE);
    }
    Buffer body = {0};
    put_count(&body, peer);
    service->post->send(service->post, (Message){MESSAGE_SILENCE, service->post->leader, buffer_text(&body)});
    buffer_free(&body);
}

static void take(void *data, Message message) {
    Service *service = data;
    if (message.kind == MESSAGE_SILENCE)
        note_silence(service, message.peer);
    else if (message.kind == MESSAGE_QUIT)
        service->dismissed = true;
    else
        rank_take(service->rank, message);
}

static void serve(Mesh *mesh) {
    Service service = {.post = mesh_post(mesh), .rank = rank_start(mesh_post(mesh))};
    while (!service.dismissed) mesh_turn(mesh, take, &service, rank_is_hungry(service.rank), NULL);
    rank_free(service.rank);
}

int main(int count, char **words) {
    if (!getenv("OMPI_COMM_WORLD_SIZE")) {
        fputs("hirundo-worker is started by `hirundo run --hosts`, and not by hand\n", stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Mesh *mesh = mesh_open();
    if (count < 2) serve(mesh);
    // A failure of any process makes mpirun end them all.
    if (count >= 2 && !gateway_serve(mesh, words[1])) _exit(EXIT_FAILURE);
    mesh_close(mesh);
    // Open MPI leaves memory behind, for which a leak checker would blame this program.
    fflush(NULL);
    _exit(EXIT_SUCCESS);
}
