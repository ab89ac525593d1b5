package dev.granary.cell;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.encryption.KeyFile;
import java.nio.file.Path;
import java.util.Optional;

/**
 * How one process hosts its cells.
 *
 * @param data the process's data folder; cell {@code n} lives in {@code cells/n}, counting from 1
 * @param name new cells get the ids {@code name-1}, {@code name-2} and so on
 * @param count how many cells to host at least; every cell that has a folder is hosted too
 * @param engineBytes the memory that the cells' queries share
 * @param flashCacheBytes the disk space that the cells' flash caches share; 0 turns them off
 * @param network where callers find the first cell, with the others on the next ports; nothing serves this process alone
 * @param listen where the first cell listens, if not at that address
 * @param keyFile the master keys for encrypted segments
 */
public record CellSettings(
        Path data,
        String name,
        int count,
        long engineBytes,
        long flashCacheBytes,
        Optional<Address.Network> network,
        Optional<Address.Network> listen,
        KeyFile keyFile) {
    static final int MAX_COUNT = 64;

    public CellSettings {
        if (count < 1 || count > MAX_COUNT) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION, "The number of cells must be from 1 to " + MAX_COUNT);
        }
    }

    public CellSettings(
            Path data,
            String name,
            int count,
            long engineBytes,
            long flashCacheBytes,
            Optional<Address.Network> network) {
        this(data, name, count, engineBytes, flashCacheBytes, network, Optional.empty(), KeyFile.NONE);
    }

    /** Cells for a small warehouse inside one JVM. */
    public static CellSettings inProcess(Path data, int count) {
        return new CellSettings(data, "cell", count, 512L << 20, 1L << 30, Optional.empty());
    }
}
