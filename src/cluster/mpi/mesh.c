#include "cluster/mpi/mesh.h"

#include "support/clock.h"
#include "support/memory.h"

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    // A long message goes in pieces, each of which shows that its sender lives.
    PIECE_BYTES_MAX = 1 << 20,
    // MPI moves a piece only while it is called, a few fragments at a time.
    TESTS_IN_A_TURN = 8,
    BEAT_MICROSECONDS = 1000000,
    SILENCE_MICROSECONDS = 6000000,
    // A sleep is this share of the time for which all has been quiet, within these limits.
    QUIET_FOR_SLEEP = 8,
    SLEEP_MICROSECONDS_MIN = 50,
    LAZY_SLEEP_MICROSECONDS_MIN = 2000,
    SLEEP_MICROSECONDS_MAX = 8000,
    LAZY_TRANSFER_BYTES_MAX = 256 << 10,
};

typedef struct Peer {
    Buffer queued; // Under the lock.
    Buffer leaving;
    size_t left; // Its bytes that have been handed to MPI.
    Buffer arriving;
    size_t coming; // The size of the piece that is being received.
    int64_t heard_at;
} Peer;

struct Mesh {
    Post post;
    uint32_t count;
    Peer *peers;
    MPI_Request *requests; // The send to each peer, and then the receive from each.
    int *finished;
    pthread_mutex_t lock;
    int bell; // Readable when something has been queued.
    int64_t active_at, turned_at, beaten_at;
};

static void enqueue(Post *post, Message message) {
    Mesh *mesh = (Mesh *)post;
    pthread_mutex_lock(&mesh->lock);
    Buffer *queued = &mesh->peers[message.peer].queued;
    bool first = queued->length == 0;
    message_put(queued, message);
    pthread_mutex_unlock(&mesh->lock);
    if (first) eventfd_write(mesh->bell, 1);
}

Mesh *mesh_open(void) {
    int provided = 0, rank = 0, count = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    Mesh *mesh = memory_zeroed(1, sizeof *mesh);
    *mesh = (Mesh){.post = {(uint32_t)rank, (uint32_t)count - 1, enqueue},
                   .count = (uint32_t)count,
                   .peers = memory_zeroed((size_t)count, sizeof(Peer)),
                   .requests = memory_zeroed(2 * (size_t)count, sizeof(MPI_Request)),
                   .finished = memory_zeroed(2 * (size_t)count, sizeof(int)),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    for (int i = 0; i < 2 * count; i++) mesh->requests[i] = MPI_REQUEST_NULL;
    return mesh;
}

Post *mesh_post(Mesh *mesh) { return &mesh->post; }

static void start_send(Mesh *mesh, uint32_t index) {
    Peer *peer = &mesh->peers[index];
    if (mesh->requests[index] != MPI_REQUEST_NULL) return;
    if (peer->left == peer->leaving.length) {
        Buffer spent = {peer->leaving.bytes, 0, peer->leaving.capacity};
        pthread_mutex_lock(&mesh->lock);
        peer->leaving = peer->queued;
        peer->queued = spent;
        pthread_mutex_unlock(&mesh->lock);
        peer->left = 0;
    }
    size_t rest = peer->leaving.length - peer->left, size = rest < PIECE_BYTES_MAX ? rest : PIECE_BYTES_MAX;
    if (size == 0) return;
    MPI_Isend(peer->leaving.bytes + peer->left, (int)size, MPI_BYTE, (int)index, 0, MPI_COMM_WORLD,
              &mesh->requests[index]);
    peer->left += size;
}

static MPI_Request *receive_from(const Mesh *mesh, int peer) { return &mesh->requests[mesh->count + (uint32_t)peer]; }

static bool has_offer(int from, MPI_Status *status) {
    int found = 0;
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &found, status);
    return found;
}

// A piece whose sender has been cut off never ends, and must not hold up those of the others.
static bool find_offer(const Mesh *mesh, MPI_Status *status) {
    if (!has_offer(MPI_ANY_SOURCE, status)) return false;
    if (*receive_from(mesh, status->MPI_SOURCE) == MPI_REQUEST_NULL) return true;
    for (int from = 0; from < (int)mesh->count; from++)
        if (*receive_from(mesh, from) == MPI_REQUEST_NULL && has_offer(from, status)) return true;
    return false;
}

static bool start_receive(Mesh *mesh) {
    MPI_Status status;
    if (!find_offer(mesh, &status)) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Peer *peer = &mesh->peers[status.MPI_SOURCE];
    peer->coming = (size_t)size;
    MPI_Irecv(buffer_reserve(&peer->arriving, peer->coming), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
              receive_from(mesh, status.MPI_SOURCE));
    return true;
}

static void deliver(Mesh *mesh, uint32_t from, Recipient recipient, void *data) {
    Peer *peer = &mesh->peers[from];
    peer->heard_at = mesh->turned_at;
    peer->arriving.length += peer->coming;
    Text rest = buffer_text(&peer->arriving);
    for (Message message; message_take(&rest, &message);) {
        message.peer = from;
        if (message.kind == MESSAGE_BEAT) continue;
        mesh->active_at = mesh->turned_at;
        recipient(data, message);
    }
    buffer_keep_rest(&peer->arriving, rest);
}

// A process that was itself held up cannot judge the others.
static void keep_time(Mesh *mesh, Recipient recipient, void *data) {
    int64_t now = clock_microseconds();
    bool absent = now - mesh->turned_at > SILENCE_MICROSECONDS / 2;
    mesh->turned_at = now;
    if (now - mesh->beaten_at < BEAT_MICROSECONDS) return;
    mesh->beaten_at = now;
    for (uint32_t i = 0; i < mesh->count; i++) {
        if (i == mesh->post.rank) continue;
        if (absent) mesh->peers[i].heard_at = now;
        enqueue(&mesh->post, (Message){.kind = MESSAGE_BEAT, .peer = i});
        if (now - mesh->peers[i].heard_at > SILENCE_MICROSECONDS)
            recipient(data, (Message){.kind = MESSAGE_SILENCE, .peer = i});
    }
}

static size_t largest_transfer(const Mesh *mesh) {
    size_t largest = 0;
    for (uint32_t i = 0; i < mesh->count; i++) {
        const Peer *peer = &mesh->peers[i];
        if (mesh->requests[i] != MPI_REQUEST_NULL && peer->leaving.length > largest) largest = peer->leaving.length;
        if (*receive_from(mesh, (int)i) != MPI_REQUEST_NULL && peer->coming > largest) largest = peer->coming;
    }
    return largest;
}

static void rest_a_while(Mesh *mesh, bool eager, const struct pollfd *also) {
    int64_t least = eager ? SLEEP_MICROSECONDS_MIN : LAZY_SLEEP_MICROSECONDS_MIN;
    int64_t length = (mesh->turned_at - mesh->active_at) / QUIET_FOR_SLEEP;
    if (largest_transfer(mesh) > (eager ? 0 : LAZY_TRANSFER_BYTES_MAX)) length = least = SLEEP_MICROSECONDS_MIN;
    length = length < least ? least : length > SLEEP_MICROSECONDS_MAX ? SLEEP_MICROSECONDS_MAX : length;
    struct pollfd waits[] = {{.fd = mesh->bell, .events = POLLIN}, also ? *also : (struct pollfd){.fd = -1}};
    ppoll(waits, COUNT_OF(waits), &(struct timespec){.tv_nsec = length * 1000}, NULL);
    if (waits[0].revents) eventfd_read(mesh->bell, &(eventfd_t){0});
    if ((waits[0].revents || waits[1].revents) && mesh->beaten_at != mesh->turned_at)
        mesh->active_at = clock_microseconds();
}

void mesh_turn(Mesh *mesh, Recipient recipient, void *data, bool eager, const struct pollfd *also) {
    keep_time(mesh, recipient, data);
    for (uint32_t i = 0; i < mesh->count; i++) start_send(mesh, i);
    while (start_receive(mesh)) continue;
    int count = 0;
    for (int tries = 0; count == 0 && tries < TESTS_IN_A_TURN; tries++)
        MPI_Testsome(2 * (int)mesh->count, mesh->requests, &count, mesh->finished, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++) {
        uint32_t request = (uint32_t)mesh->finished[i];
        if (request >= mesh->count) deliver(mesh, request - mesh->count, recipient, data);
    }
    if (count <= 0) rest_a_while(mesh, eager, also);
}

bool mesh_has_sent_all(Mesh *mesh) {
    bool sent = true;
    pthread_mutex_lock(&mesh->lock);
    for (uint32_t i = 0; i < mesh->count; i++)
        sent &= mesh->requests[i] == MPI_REQUEST_NULL && !mesh->peers[i].queued.length &&
                mesh->peers[i].left == mesh->peers[i].leaving.length;
    pthread_mutex_unlock(&mesh->lock);
    return sent;
}

void mesh_close(Mesh *mesh) {
    MPI_Finalize();
    for (Peer *peer = mesh->peers; peer < mesh->peers + mesh->count; peer++) {
        buffer_free(&peer->queued);
        buffer_free(&peer->leaving);
        buffer_free(&peer->arriving);
    }
    close(mesh->bell);
    free(mesh->peers);
    free(mesh->requests);
    free(mesh->finished);
    free(mesh);
}
