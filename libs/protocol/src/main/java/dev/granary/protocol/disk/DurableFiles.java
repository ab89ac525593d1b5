package dev.granary.protocol.disk;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** File operations whose results survive a power cut. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Gives a finished file its name, so that after a crash it is either whole or absent. */
    public static void publish(Path draft, Path file) throws IOException {
        sync(draft);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        sync(file.resolve("..").normalize());
    }

    public static void createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createFolder(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    public static void createEmptyFolder(Path folder) throws IOException {
        try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(Files.createDirectories(folder))) {
            for (Path leftover : leftovers) {
                Files.delete(leftover);
            }
        }
    }

    public static GranaryException failure(String action, IOException cause) {
        boolean full = String.valueOf(cause.getMessage()).contains("No space left");
        return new GranaryException(
                ErrorCode.STORAGE_FAILURE,
                "Cannot " + action
                        + (full ? "; the disk is full" : "; check that the disk has room and may be written"),
                cause);
    }

    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
