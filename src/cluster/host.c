#include "cluster/host.h"

#include "cluster/cargo.h"
#include "codegen/compiler.h"
#include "codegen/toolchain.h"
#include "io/formats.h"
#include "support/clock.h"
#include "support/files.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

// Two builds of one version differ, as a rule, in the structures that cross the network as they lie.
static const char *describe_build(Arena *arena, const char *architecture) {
    return arena_format(arena, "%s on %s (%zu.%zu.%zu.%zu)", HIRUNDO_VERSION, architecture, sizeof(Cargo),
                        sizeof(Stage), sizeof(EndpointSettings), sizeof(Layout));
}

Host host_describe(Arena *arena) {
    struct utsname names = {0};
    uname(&names);
    Text boot;
    Buffer processor = {0};
    processor_describe(&processor);
    Platform platform = platform_describe(arena);
    bool booted = file_read(arena, "/proc/sys/kernel/random/boot_id", &boot, &(Error){0});
    Host host = {.build = describe_build(arena, names.machine),
                 .machine = booted ? boot.bytes : arena_string(arena, text_of(names.nodename)),
                 .processor = arena_string(arena, buffer_text(&processor)),
                 .level = processor_level(),
                 .profile = platform.fingerprint,
                 .processors = platform.processors,
                 .compiles = compiler_is_available()};
    buffer_free(&processor);
    return host;
}

// The build comes first, and must stay so.
void host_put(const Host *host, Buffer *out) {
    const char *const texts[] = {host->build, host->machine, host->processor, host->level, host->profile};
    for (size_t i = 0; i < COUNT_OF(texts); i++) put_counted(out, text_of(texts[i]));
    put_count(out, host->processors);
    put_count(out, host->compiles);
}

Host host_take(Perusal *perusal, Arena *arena) {
    Host host = {0};
    const char **const texts[] = {&host.build, &host.machine, &host.processor, &host.level, &host.profile};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = arena_string(arena, peruse_text(perusal));
    host.processors = (uint32_t)peruse_count(perusal);
    host.compiles = peruse_count(perusal);
    return host;
}

Pulse prober_take_pulse(Prober *prober) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    double spent = (double)clock() / CLOCKS_PER_SEC;
    Pulse pulse = {.health = health_since(prober->watch),
                   .seconds = (double)(clock_microseconds() - prober->watch.started + 1) / 1e6,
                   .processor_seconds = spent - prober->processor_seconds,
                   .memory = (uint64_t)usage.ru_maxrss << 10};
    *prober = (Prober){health_watch(), spent};
    return pulse;
}
