package dev.granary.e2e.encryption;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Searches a folder as someone who stole its disk would, files that are deleted but still open included. */
final class Disks {
    private static final Pattern PLACE =
            Pattern.compile("/(catalog|segments|borrowed|flash-cache|filters|spill|loads|backups|bundle)/");

    private final Path folder;
    private final String marker;
    private final Set<String> searched = new TreeSet<>();
    private final Set<String> found = new TreeSet<>();

    Disks(Path folder, String marker) {
        this.folder = folder;
        this.marker = marker;
    }

    /** The kinds of place that have held a file that was not empty. */
    Set<String> searched() {
        return searched;
    }

    /** Those that have held the marker. */
    Set<String> found() {
        return found;
    }

    void search(ServerProcess server) {
        try {
            Files.walkFileTree(folder, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    search(file, file);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path gone, IOException failure) {
                    return FileVisitResult.CONTINUE;
                }
            });
            try (Stream<Path> open = Files.list(Path.of("/proc/" + server.pid() + "/fd"))) {
                for (Path descriptor : open.toList()) {
                    searchIfDeleted(descriptor);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void searchIfDeleted(Path descriptor) throws IOException {
        try {
            Path name = Files.readSymbolicLink(descriptor);
            if (name.startsWith(folder) && name.toString().endsWith("(deleted)") && Files.isRegularFile(descriptor)) {
                search(descriptor, name);
            }
        } catch (NoSuchFileException closed) {
            // It has gone since the listing.
        }
    }

    private void search(Path file, Path name) throws IOException {
        Matcher kind = PLACE.matcher(name.toString());
        String place = kind.find() ? kind.group(1) : name.toString();
        try (InputStream bytes = Files.newInputStream(file)) {
            String text = "";
            for (byte[] piece = bytes.readNBytes(1 << 20); piece.length > 0; piece = bytes.readNBytes(1 << 20)) {
                text = text.substring(Math.max(text.length() - marker.length(), 0)) + new String(piece, ISO_8859_1);
                searched.add(place);
                if (text.contains(marker)) {
                    found.add(place);
                    return;
                }
            }
        } catch (NoSuchFileException gone) {
            // A temporary file has ended.
        }
    }
}
