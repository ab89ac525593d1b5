package dev.granary.cell.segment;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.disk.DurableFiles;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Properties;
import java.util.UUID;

/** A cell's folder, locked for as long as it is open. It belongs to one cell of one warehouse for good. */
public final class CellFolder implements AutoCloseable {
    private static final String FORMAT = "1";
    private static final String LABEL = "cell.properties";

    private final Path root;
    private final FileChannel lock;
    private final Properties label = new Properties();

    private CellFolder(Path root) throws IOException {
        this.root = root;
        DurableFiles.createFolder(root);
        this.lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    /**
     * Opens a folder, creating it if need be.
     *
     * @param newCellId the cell's id if the folder is new; an existing folder keeps its own
     */
    public static CellFolder open(Path root, String newCellId, String warehouseId) {
        try {
            CellFolder folder = new CellFolder(root);
            try {
                folder.claim(newCellId, warehouseId);
                return folder;
            } catch (IOException | RuntimeException failure) {
                folder.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw DurableFiles.failure("open the cell's folder " + root, failure);
        }
    }

    public String cellId() {
        return labelled("cell");
    }

    public String warehouseId() {
        return labelled("warehouse");
    }

    /** Tells this folder from any other that is started under the same cell id. */
    public String folderId() {
        return labelled("folder");
    }

    public boolean isWritable() {
        return Files.isWritable(segments()) && Files.isWritable(drafts());
    }

    public Path flashCache() {
        return root.resolve("flash-cache");
    }

    /** What the files of the flash cache hold, for the next start. */
    public Path flashCacheManifests() {
        return root.resolve("flash-cache-manifests");
    }

    /** A folder for each segment that has index filters. */
    Path filters() {
        return root.resolve("filters");
    }

    Path segments() {
        return root.resolve("segments");
    }

    /** Empty at start. */
    Path borrowed() {
        return root.resolve("borrowed");
    }

    /** Files being written. Empty at start. */
    public Path drafts() {
        return root.resolve("drafts");
    }

    private void claim(String newCellId, String warehouseId) throws IOException {
        if (!tryLock()) {
            throw refusal("is in use by another Granary");
        }
        if (!Files.exists(root.resolve(LABEL))) {
            writeLabel(newCellId, warehouseId);
        }
        try (Reader text = Files.newBufferedReader(root.resolve(LABEL))) {
            label.load(text);
        }
        if (!labelled("format").equals(FORMAT)) {
            throw refusal("has format %s, and this Granary reads format %s; upgrade it"
                    .formatted(labelled("format"), FORMAT));
        }
        if (!labelled("warehouse").equals(warehouseId)) {
            throw refusal("belongs to warehouse %s, but the catalog serves %s. Start the catalog on its own folder"
                    .formatted(labelled("warehouse"), warehouseId));
        }
        DurableFiles.createFolder(segments());
        DurableFiles.createEmptyFolder(drafts());
        DurableFiles.createEmptyFolder(borrowed());
        DurableFiles.makePrivate(Files.createDirectories(flashCache()));
        DurableFiles.makePrivate(Files.createDirectories(flashCacheManifests()));
    }

    private boolean tryLock() throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    private void writeLabel(String cellId, String warehouseId) throws IOException {
        if (Files.exists(segments())) {
            throw refusal("holds segments but has lost " + LABEL + "; restore that file");
        }
        Properties fresh = new Properties();
        fresh.setProperty("format", FORMAT);
        fresh.setProperty("cell", cellId);
        fresh.setProperty("warehouse", warehouseId);
        fresh.setProperty("folder", UUID.randomUUID().toString());
        Path draft = root.resolve(LABEL + ".draft");
        try (Writer text = Files.newBufferedWriter(draft)) {
            fresh.store(text, null);
        }
        DurableFiles.publish(draft, root.resolve(LABEL));
    }

    private String labelled(String key) {
        String value = label.getProperty(key);
        if (value == null) {
            throw refusal("has a damaged " + LABEL + "; restore that file");
        }
        return value;
    }

    private GranaryException refusal(String reason) {
        return new GranaryException(ErrorCode.INVALID_CONFIGURATION, "The cell's folder " + root + " " + reason);
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException failure) {
            throw DurableFiles.failure("unlock " + root, failure);
        }
    }
}
