// Linked into the worker under ThreadSanitizer, and nowhere else. When a peer falls behind, Open MPI's shared-memory
// transport takes two of its own locks in either order. One thread makes every MPI call, so that cannot deadlock.
// No lock of ours is taken beneath an MPI call, so the order of ours is still checked, and so are all races.
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) { return "deadlock:mca_btl_vader.so\n"; }
