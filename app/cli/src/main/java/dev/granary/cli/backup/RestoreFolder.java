package dev.granary.cli.backup;

import dev.granary.cli.connect.Cleanup;
import dev.granary.client.Folders;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;

/** The data folder of a restore. Until that has finished it holds a marker, with which no server starts. */
final class RestoreFolder {
    private static final String MARKER = "unfinished-restore";
    private static final Set<String> SERVERS_OWN =
            Set.of("admin-password", "catalog", "cells", "coordinator", "jobs", "lock", "server.log", "tmp");

    private final Path root;
    private final FileChannel marker;
    private boolean finished;

    private RestoreFolder(Path root, FileChannel marker) {
        this.root = root;
        this.marker = marker;
    }

    /** Takes an empty folder, or one that an unfinished restore has left. The cleanup empties it unless it is finished. */
    static RestoreFolder claim(Path data, Cleanup cleanup) throws IOException {
        Path root = data.toAbsolutePath();
        Files.createDirectories(
                root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        boolean begun = Files.exists(root.resolve(MARKER));
        try (Stream<Path> entries = Files.list(root)) {
            if (entries.map(entry -> String.valueOf(entry.getFileName()))
                    .filter(name -> !name.equals("lost+found"))
                    .anyMatch(name -> !begun || !(name.equals(MARKER) || SERVERS_OWN.contains(name)))) {
                throw new GranaryException(
                        ErrorCode.WAREHOUSE_NOT_EMPTY, data + " is not empty; a restore overwrites nothing");
            }
        }
        FileChannel marker = FileChannel.open(
                root.resolve(MARKER),
                StandardOpenOption.WRITE,
                begun ? StandardOpenOption.WRITE : StandardOpenOption.CREATE_NEW);
        // The restore that had the lock may have just finished.
        if (marker.tryLock() == null || !Files.exists(root.resolve(MARKER))) {
            marker.close();
            throw new GranaryException(ErrorCode.WAREHOUSE_NOT_EMPTY, "Another restore is using " + data);
        }
        RestoreFolder folder = new RestoreFolder(root, marker);
        if (begun) {
            folder.empty();
        }
        for (Path level = root; level != null && Files.isWritable(level); level = level.getParent()) {
            Folders.sync(level);
        }
        cleanup.add(folder::abandon);
        return folder;
    }

    synchronized void finish() throws IOException {
        Files.delete(root.resolve(MARKER));
        finished = true;
        Folders.sync(root);
        marker.close();
    }

    private synchronized void abandon() {
        try {
            if (!finished) {
                empty();
                Folders.sync(root);
                finish();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void empty() {
        SERVERS_OWN.forEach(name -> Folders.delete(root.resolve(name)));
    }
}
