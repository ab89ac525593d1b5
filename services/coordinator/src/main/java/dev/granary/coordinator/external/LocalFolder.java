package dev.granary.coordinator.external;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.disk.DurableFiles;
import dev.granary.sql.external.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A folder on the coordinator's disk, given by its real path. */
record LocalFolder(String directory, Path folder) implements Folder {
    @Override
    public Object identity() {
        return folder;
    }

    @Override
    public List<String> names() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException failure) {
            throw cannot("list the files", failure);
        }
    }

    @Override
    public boolean has(String name) {
        return Files.exists(path(name), LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    public InputStream open(String name) {
        try {
            Path real = path(name).toRealPath();
            if (!real.startsWith(folder)) {
                throw new GranaryException(
                        ErrorCode.INVALID_PATH, name + " is a link that leads out of directory " + directory);
            } else if (!Files.isRegularFile(real)) {
                throw new GranaryException(
                        ErrorCode.INVALID_PATH, name + " in directory " + directory + " is not a plain file");
            }
            return Files.newInputStream(real, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException absent) {
            throw Files.isDirectory(folder) ? Folder.notFound(directory, name) : cannot("read " + name, absent);
        } catch (IOException failure) {
            throw cannot("read " + name, failure);
        }
    }

    /** Neither a rename nor a new link follows a link that has the name already. */
    @Override
    public void write(String name, Path content, boolean replace) {
        Path target = path(name);
        Path hidden = folder.resolve(".granary-" + UUID.randomUUID());
        try {
            try {
                try (FileChannel copy =
                        FileChannel.open(hidden, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                    Files.copy(content, Channels.newOutputStream(copy));
                    copy.force(true);
                }
                if (replace) {
                    Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
                } else {
                    Files.createLink(target, hidden);
                }
            } finally {
                Files.deleteIfExists(hidden);
            }
            DurableFiles.sync(folder);
        } catch (FileAlreadyExistsException taken) {
            throw Folder.exists(directory, name);
        } catch (IOException failure) {
            throw cannot("write " + name, failure);
        }
    }

    @Override
    public void delete(String name) {
        try {
            Files.deleteIfExists(path(name));
        } catch (IOException failure) {
            throw cannot("delete " + name, failure);
        }
    }

    private Path path(String name) {
        try {
            return folder.resolve(FileNames.requirePlain(name));
        } catch (InvalidPathException unmappable) {
            throw new GranaryException(
                    ErrorCode.INVALID_PATH, "The server's locale cannot spell the file name " + name, unmappable);
        }
    }

    private GranaryException cannot(String action, Exception cause) {
        String reason = Files.isDirectory(folder)
                ? "the server may lack the permission, or the disk may be full"
                : "the server has no folder " + folder;
        return new GranaryException(
                ErrorCode.FILE_NOT_ACCESSIBLE,
                "Cannot " + action + " in directory " + directory + ": " + reason,
                cause);
    }
}
