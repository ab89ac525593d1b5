package dev.granary.bench.soak;

/** What a process may leak. */
enum Resource {
    HEAP("Heap after GC, MiB", 4),
    NATIVE("Resident outside it, MiB", 16),
    THREADS("Threads", 8),
    FILES("Open files", 8),
    DISK("Disk, MiB", 2);

    final String title;

    /** A rise that means nothing, however small the level. */
    final double noise;

    Resource(String title, double noise) {
        this.title = title;
        this.noise = noise;
    }
}
