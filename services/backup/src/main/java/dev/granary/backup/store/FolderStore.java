package dev.granary.backup.store;

import com.google.protobuf.ByteString;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.cell.FileBytes;
import dev.granary.protocol.disk.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** A folder. A file is written as a draft, synced, renamed, and then its folder is synced. */
public final class FolderStore implements Store {
    private static final String DRAFT = ".draft-";

    private final Path root;

    /** The folder is made when the first file is written. */
    public FolderStore(Path root) {
        this.root = root.toAbsolutePath();
    }

    @Override
    public String location() {
        return root.toString();
    }

    @Override
    public void put(String key, FileBytes content) {
        write(key, content, true);
    }

    @Override
    public boolean putIfAbsent(String key, ByteString content) {
        return write(key, content::writeTo, false);
    }

    private boolean write(String key, FileBytes content, boolean replacing) {
        Path file = fileOf(key);
        Path folder = Objects.requireNonNull(file.getParent());
        Path draft = folder.resolve(DRAFT + UUID.randomUUID());
        try {
            create(folder);
            try {
                try (FileChannel out =
                        FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                    content.writeTo(Streams.watched(Channels.newOutputStream(out), count -> {}));
                    out.force(true);
                }
                if (replacing) {
                    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                } else if (!moveIfAbsent(draft, file)) {
                    return false;
                }
            } finally {
                Files.deleteIfExists(draft);
            }
            DurableFiles.sync(folder);
            return true;
        } catch (IOException failure) {
            throw failed("write " + key + " to", failure);
        }
    }

    /** Hard links would need no lock, but many shared and removable disks lack them. A file lock is the whole process's. */
    private static synchronized boolean moveIfAbsent(Path draft, Path file) throws IOException {
        try (FileChannel turn = FileChannel.open(
                        file.resolveSibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock ignored = turn.lock()) {
            if (attributesOf(file).isPresent()) {
                return false;
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            return true;
        }
    }

    @Override
    public InputStream open(String key) {
        InputStream file;
        try {
            Path path = fileOf(key);
            // A link could lead out of what is allowed, and a pipe would block for ever.
            if (!Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .isRegularFile()) {
                throw notPlain(path);
            }
            file = Files.newInputStream(path);
        } catch (NoSuchFileException absent) {
            throw Keys.missing(this, key);
        } catch (IOException failure) {
            throw failed("read " + key + " from", failure);
        }
        return new Streams.Input() {
            @Override
            public int read(byte[] bytes, int offset, int length) {
                try {
                    return file.read(bytes, offset, length);
                } catch (IOException failure) {
                    throw failed("read " + key + " from", failure);
                }
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public Optional<Long> size(String key) {
        try {
            return attributesOf(fileOf(key)).map(BasicFileAttributes::size);
        } catch (IOException failure) {
            throw failed("look for " + key + " in", failure);
        }
    }

    @Override
    public List<Entry> list(String folder) {
        String prefix = Keys.prefixOf(folder);
        List<Entry> entries = new ArrayList<>();
        try {
            for (Path file : entriesOf(folder, "[!.]*")) {
                attributesOf(file)
                        .filter(BasicFileAttributes::isRegularFile)
                        .ifPresent(found -> entries.add(new Entry(
                                prefix + file.getFileName(),
                                found.size(),
                                found.lastModifiedTime().toInstant())));
            }
        } catch (IOException failure) {
            throw failed("list", failure);
        }
        entries.sort(Comparator.comparing(Entry::key));
        return entries;
    }

    @Override
    public void delete(String key) {
        try {
            Files.deleteIfExists(fileOf(key));
        } catch (IOException failure) {
            throw failed("delete " + key + " from", failure);
        }
    }

    @Override
    public void sync(String folder) {
        try {
            Path path = root.resolve(Keys.prefixOf(folder));
            if (attributesOf(path).isPresent()) {
                DurableFiles.sync(path);
                DurableFiles.sync(root);
            }
        } catch (IOException failure) {
            throw failed("sync", failure);
        }
    }

    @Override
    public void deleteDrafts(String folder) {
        try {
            for (Path draft : entriesOf(folder, DRAFT + "*")) {
                Files.deleteIfExists(draft);
            }
        } catch (IOException failure) {
            throw failed("delete unfinished files from", failure);
        }
    }

    @Override
    public void close() {}

    private Path fileOf(String key) {
        Path file = root;
        for (Path part : Path.of(Keys.checked(key))) {
            if (!file.equals(root) && Files.isSymbolicLink(file)) {
                throw notPlain(file);
            }
            file = file.resolve(part);
        }
        return file;
    }

    private static GranaryException notPlain(Path path) {
        return new GranaryException(ErrorCode.INVALID_PATH, path + " is a link or a special file, and is not followed");
    }

    private List<Path> entriesOf(String folder, String glob) throws IOException {
        Path path = folder.isEmpty() ? root : fileOf(folder);
        if (!folder.isEmpty() && Files.isSymbolicLink(path)) {
            throw notPlain(path);
        }
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(path, glob)) {
            entries.forEach(files::add);
        } catch (NoSuchFileException absent) {
            return List.of();
        } catch (DirectoryIteratorException failure) {
            throw new IOException(failure);
        }
        return files;
    }

    /** Unlike {@link Files#exists}, it does not take a failing disk for an absent file. */
    private static Optional<BasicFileAttributes> attributesOf(Path file) throws IOException {
        try {
            return Optional.of(Files.readAttributes(file, BasicFileAttributes.class));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        }
    }

    private static void create(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            create(parent);
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            DurableFiles.sync(parent);
        }
    }

    private GranaryException failed(String action, IOException failure) {
        String reason;
        if (failure instanceof AccessDeniedException) {
            reason = "permission is denied";
        } else if (failure instanceof FileAlreadyExistsException || failure instanceof NotDirectoryException) {
            reason = failure.getMessage() + " is not a folder";
        } else if (failure instanceof NoSuchFileException) {
            reason = failure.getMessage() + " has gone";
        } else {
            reason = String.valueOf(failure.getMessage()).contains("No space left")
                    ? "the disk is full"
                    : String.valueOf(failure.getMessage());
        }
        return new GranaryException(
                ErrorCode.REPOSITORY_UNAVAILABLE, "Cannot %s %s: %s".formatted(action, root, reason), failure);
    }
}
