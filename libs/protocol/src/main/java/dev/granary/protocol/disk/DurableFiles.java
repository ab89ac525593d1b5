package dev.granary.protocol.disk;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.logging.Logger;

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

    /** Shuts everyone but its owner out of a folder, which a copy or a volume's mount may have opened to them. */
    public static void makePrivate(Path folder) throws IOException {
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(folder);
        try {
            if (mode.retainAll(PosixFilePermissions.fromString("rwx------"))) {
                Files.setPosixFilePermissions(folder, mode);
            }
        } catch (FileSystemException refused) {
            // Some network volumes have one fixed mode.
            Logger.getLogger(DurableFiles.class.getName())
                    .warning("Other users can enter " + folder + ", and its mode cannot be changed");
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
