package dev.granary.host;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.disk.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** The folder of one process. The system drops its lock when the process ends, even by {@code kill -9}. */
public final class DataFolder implements AutoCloseable {
    private final Path root;
    private final FileChannel lock;

    DataFolder(Path root) {
        this.root = root;
        // DuckDB takes the rest of such a path for a URL's query, and looks for its log outside the folder.
        if (root.toString().contains("?")) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION, "The data folder's path must have no question mark: " + root);
        }
        Path lockFile = root.resolve("lock");
        try {
            create(root);
            lock = FileChannel.open(
                    lockFile, Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE), permissions("rw-------"));
            if (lock.tryLock() == null) {
                lock.close();
                throw new GranaryException(
                        ErrorCode.INVALID_CONFIGURATION,
                        "The data folder %s is in use by process %s. Stop it, or connect to it with --url"
                                .formatted(root, Files.readString(lockFile).strip()));
            }
            String pid = ProcessHandle.current().pid() + "\n";
            lock.truncate(0).write(ByteBuffer.wrap(pid.getBytes(StandardCharsets.UTF_8)));
        } catch (IOException failure) {
            throw unusable(root, failure);
        }
    }

    /** {@code granary restore} keeps a file in the folder until the warehouse is whole. */
    void requireWhole() {
        if (Files.exists(root.resolve("unfinished-restore"))) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "The restore into %s did not finish; run granary restore again".formatted(root));
        }
    }

    public Path root() {
        return root;
    }

    /** A folder inside this one that only its owner can enter, whatever this one allows. */
    public Path subfolder(String name) {
        Path folder = root.resolve(name);
        try {
            create(folder);
            DurableFiles.makePrivate(folder);
            return folder;
        } catch (IOException failure) {
            throw unusable(folder, failure);
        }
    }

    void deleteFiles(String subfolder, String glob) {
        Path folder = subfolder(subfolder);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            for (Path file : files) {
                Files.delete(file);
            }
        } catch (IOException failure) {
            throw unusable(folder, failure);
        }
    }

    /** A new folder's entry in its parent is synced, or a power cut could take everything in it. */
    private static void create(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent == null || Files.isDirectory(folder)) {
            return;
        }
        create(parent);
        Files.createDirectories(folder, permissions("rwx------"));
        DurableFiles.sync(parent);
    }

    private static FileAttribute<?> permissions(String symbolic) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(symbolic));
    }

    private static GranaryException unusable(Path folder, IOException failure) {
        return new GranaryException(
                ErrorCode.STORAGE_FAILURE,
                "Cannot keep data in %s: it must be a folder that this user can write to, on a disk with free space"
                        .formatted(folder),
                failure);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
