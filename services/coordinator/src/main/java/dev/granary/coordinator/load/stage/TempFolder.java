package dev.granary.coordinator.load.stage;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.protocol.encryption.AesKey;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Where writes keep their temporary files. It belongs to one process, which clears what a crash left behind. */
public final class TempFolder {
    private static final String PREFIX = "load-";

    private final Path folder;
    private final @Nullable AesKey key;

    public TempFolder(Path folder) {
        this(folder, false);
    }

    /** If it encrypts, it does so with a key that only this process's memory ever holds. */
    public TempFolder(Path folder, boolean encrypts) {
        this.key = encrypts ? AesKey.random() : null;
        this.folder = folder;
        try (DirectoryStream<Path> leftovers =
                Files.newDirectoryStream(Files.createDirectories(folder), PREFIX + "*")) {
            for (Path leftover : leftovers) {
                Files.delete(leftover);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    public boolean encrypts() {
        return key != null;
    }

    /** A new, empty file that only this user can read. */
    public Path newFile() throws IOException {
        return Files.createTempFile(folder, PREFIX, "");
    }

    /** Opens a file of {@link #newFile}, to write it once or to read it. It is encrypted if the folder is. */
    public SeekableByteChannel open(Path file, OpenOption... options) throws IOException {
        return through(FileChannel.open(file, options), file.getFileName().toString());
    }

    /** A new file to write and then read, which goes when it is closed. It is encrypted if the folder is. */
    public SeekableByteChannel newChannel() throws IOException {
        return through(newBareChannel(), AesKey.newName());
    }

    /** For the bytes of a bare channel; null if the folder is not encrypted. */
    @Nullable
    TempCipher newCipher() {
        return key == null ? null : new TempCipher(AesKey.random());
    }

    private SeekableByteChannel through(FileChannel file, String name) {
        return key == null ? file : new EncryptedChannel(file, new TempCipher(key.derive(name)));
    }

    FileChannel newBareChannel() throws IOException {
        return FileChannel.open(
                newFile(), StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** Deletes a temporary file, if it is still there. */
    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The free space of the folder's disk. */
    public long usableBytes() {
        return folder.toFile().getUsableSpace();
    }

    public static GranaryException failure(IOException cause) {
        return new GranaryException(
                ErrorCode.STORAGE_FAILURE,
                "The coordinator cannot use its temporary folder; its disk may be full",
                cause);
    }
}
