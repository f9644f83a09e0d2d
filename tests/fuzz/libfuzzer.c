// libFuzzer's entry. HIRUNDO_FUZZ_TARGET names the target.
#include "targets.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *name = getenv("HIRUNDO_FUZZ_TARGET");
    for (const FuzzTarget *target = fuzz_targets; name && target < fuzz_targets + FUZZ_TARGET_COUNT; target++) {
        if (strcmp(name, target->name) != 0) continue;
        target->run(name, (Text){(const char *)bytes, length});
        return 0;
    }
    fuzz_fail("HIRUNDO_FUZZ_TARGET names a target", name ? name : "");
}
