package dev.granary.engine;

import java.nio.file.Path;
import java.util.List;

/**
 * The limits of one engine.
 *
 * @param memoryBytes what all queries together may hold before they spill
 * @param threads the most that it may use; it takes fewer if its memory is small, as in a pod on a large node
 * @param spillFolder this engine's alone; it is created if need be, and emptied
 * @param dataFolders the only other places where the engine may read and write files
 * @param encrypts whether it may write encrypted files, and so encrypts all that it spills
 */
public record EngineSettings(
        long memoryBytes, int threads, Path spillFolder, List<Path> dataFolders, boolean encrypts) {
    /** Each thread of a grouping, join or sort holds memory that cannot spill. */
    private static final long BYTES_PER_THREAD = 128 << 20;

    public EngineSettings {
        threads = (int) Math.min(threads, Math.max(2, memoryBytes / BYTES_PER_THREAD));
        dataFolders = List.copyOf(dataFolders);
    }

    public EngineSettings(long memoryBytes, int threads, Path spillFolder, List<Path> dataFolders) {
        this(memoryBytes, threads, spillFolder, dataFolders, false);
    }
}
